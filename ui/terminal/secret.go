package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/factotum/factotum/appliance/api"
)

// key gets a key from the owner, or returns "" if there is no new one.
func (a *app) key(ctx context.Context, preset string, fromStdin bool) (string, error) {
	switch terminal := isTerminal(os.Stdin); {
	case fromStdin && terminal:
		return a.readSecret("Key: ")
	case fromStdin:
		data, err := readAll(os.Stdin)
		key := strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))
		if err == nil && key == "" {
			err = api.BadInput("stdin holds no key")
		}
		return key, err
	case !terminal || !a.log.terminal:
		return "", nil
	}
	setup, err := a.client.Setup(ctx)
	i := slices.IndexFunc(setup.Presets, func(p api.Preset) bool { return strings.EqualFold(p.Name, preset) && p.KeyURL != "" })
	if i < 0 {
		return "", err
	}
	a.log.line(plain, "Get a key at %s", setup.Presets[i].KeyURL)
	return a.readSecret("Key (hidden; empty keeps a stored one): ")
}

// readSecret reads in raw mode, where Ctrl-C cannot leave the echo off.
func (a *app) readSecret(prompt string) (string, error) {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	secret, err := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "").ReadPassword(prompt)
	if errors.Is(err, io.EOF) {
		err = errors.New("cancelled; nothing has changed")
	}
	return strings.TrimSpace(secret), errors.Join(err, term.Restore(fd, before))
}
