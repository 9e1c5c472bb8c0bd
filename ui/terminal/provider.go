package terminal

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) providerCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "provider",
		Short:   "Choose and test the model",
		Example: "  factotum provider set openai\n  factotum provider test",
	}, a.setProviderCommand(), &cobra.Command{
		Use:     "show",
		Short:   "Show the provider in use",
		Example: "  factotum provider show --json",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			setup, err := a.client.Setup(ctx)
			if err != nil {
				return err
			}
			if setup.Provider == nil {
				return errors.New(cmp.Or(setup.Problem, "no provider is set. Choose one with `factotum provider set`"))
			}
			return a.showProvider(*setup.Provider)
		}),
	}, &cobra.Command{
		Use:     "list",
		Short:   "List the well-known providers",
		Example: "  factotum provider list",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			setup, err := a.client.Setup(ctx)
			if err != nil {
				return err
			}
			return list(a, setup.Presets, "There are no presets.", []string{"NAME", "ADDRESS", "MODEL", "KEYS FROM"}, func(p api.Preset) []string {
				return []string{p.Name, p.BaseURL, cmp.Or(p.Model, "-"), cmp.Or(p.KeyURL, "-")}
			})
		}),
	}, &cobra.Command{
		Use:     "test",
		Short:   "Ask the model for a few tokens",
		Example: "  factotum provider test",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			check, err := a.client.TestProvider(ctx)
			if err != nil {
				return err
			}
			return a.showChecks(check, check)
		}),
	})
}

func (a *app) setProviderCommand() *cobra.Command {
	var change api.ProviderChange
	var keyStdin bool
	cmd := &cobra.Command{
		Use:   "set [NAME]",
		Short: "Choose a well-known provider, or any OpenAI-compatible endpoint",
		Long: `Choose a provider from 'factotum provider list', or any OpenAI-compatible endpoint.

A key is never an argument: type it at the prompt, or pipe it in with
--key-stdin. With no key, one stored earlier for the same address stays in use.`,
		Example: `  factotum provider set openai
  factotum provider set ollama --model qwen3
  factotum provider set --base-url https://llm.example/v1 --model large --key-stdin < key.txt`,
		Args: takes(0, 1),
		RunE: a.connected(func(ctx context.Context, args []string) (err error) {
			if change.Name = append(args, "")[0]; change == (api.ProviderChange{}) && !keyStdin {
				return api.BadInput("name a provider").WithHint("Give one from `factotum provider list`, or --base-url and --model")
			}
			if change.Key, err = a.key(ctx, change.Name, keyStdin); err != nil {
				return err
			}
			provider, err := a.client.SetProvider(ctx, change)
			if err != nil {
				return err
			}
			if err := a.showProvider(provider); err != nil || a.json {
				return err
			}
			a.log.line(faint, "Try it with: factotum provider test")
			return nil
		}),
	}
	cmd.Flags().StringVar(&change.BaseURL, "base-url", "", "the endpoint's `URL`, up to and including any /v1")
	cmd.Flags().StringVar(&change.Model, "model", "", "the model's `NAME`")
	cmd.Flags().BoolVar(&keyStdin, "key-stdin", false, "read the key from stdin")
	return cmd
}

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

func (a *app) showProvider(p api.Provider) error {
	return a.report(p, func() {
		key := "none"
		if p.HasKey {
			key = "stored"
		}
		a.out.table([][]string{{"Provider", cmp.Or(p.Name, "custom")}, {"Address", p.BaseURL}, {"Model", p.Model}, {"Key", key}})
	})
}
