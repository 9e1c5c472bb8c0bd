package terminal

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

// passphrase is a command's way to one.
type passphrase struct {
	*app
	fromStdin bool
	// stdin may go on with an archive.
	stdin *bufio.Reader
}

func (a *app) takesPassphrase(cmd *cobra.Command, p *passphrase) *cobra.Command {
	p.app, p.stdin = a, bufio.NewReader(os.Stdin)
	cmd.Flags().BoolVar(&p.fromStdin, "passphrase-stdin", false, "read the passphrase from the first line of stdin")
	return cmd
}

func (p *passphrase) read(prompt string) (text string, err error) {
	switch {
	case p.fromStdin:
		line, errLine := p.stdin.ReadSlice('\n')
		if errLine != nil && !errors.Is(errLine, io.EOF) {
			return "", api.BadInput("the first line of stdin is no passphrase: %v", errLine)
		}
		text = strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff"))
	case p.canAsk():
		text, err = p.readSecret(prompt)
	default:
		return "", api.BadInput("there is no terminal to ask for the passphrase at").WithHint("Give it on the first line of stdin, with --passphrase-stdin")
	}
	if err == nil && text == "" {
		err = api.BadInput("the passphrase is empty")
	}
	return text, err
}

func (p *passphrase) newLock() (api.BackupLock, error) {
	text, err := p.read("Passphrase (nothing opens the backup without it): ")
	again := text
	if err == nil && !p.fromStdin {
		again, err = p.read("The same again: ")
	}
	switch {
	case err != nil:
		return api.BackupLock{}, err
	case again != text:
		return api.BackupLock{}, api.Conflict("the two passphrases differ, so nothing was done")
	case len(text) < 12:
		p.log.line(yellow, "That passphrase is short, and the backup holds all your keys. Four or more random words are safer.")
	}
	return p.Backups.Lock(text)
}
