package terminal

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) providerCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "provider",
		Short:   "Choose and test the models",
		Example: "  factotum provider set openai\n  factotum provider test",
	}, a.setProviderCommand(), a.unsetProviderCommand(), a.modelsCommand(), a.testProviderCommand(), &cobra.Command{
		Use:     "show",
		Short:   "Show the models in use",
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
			if setup.Problem != "" {
				a.log.line(yellow, "%s", setup.Problem)
			}
			return a.report(struct {
				*api.Provider
				Others []api.Provider `json:"other_models"`
			}{setup.Provider, setup.Others}, func() { showProviders(a.out, append([]api.Provider{*setup.Provider}, setup.Others...)...) })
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
	})
}

func (a *app) testProviderCommand() *cobra.Command {
	var role api.ModelRole
	cmd := &cobra.Command{
		Use:     "test",
		Short:   "Ask each model for a few tokens",
		Example: "  factotum provider test\n  factotum provider test --role fallback",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			setup, err := a.client.Setup(ctx)
			if err != nil {
				return err
			}
			roles := []api.ModelRole{cmp.Or(role, api.MainRole)}
			for _, other := range setup.Others {
				if role == "" {
					roles = append(roles, other.Role)
				}
			}
			checks := make([]api.Check, len(roles))
			for i := range roles {
				if checks[i], err = a.client.TestRole(ctx, roles[i]); err != nil {
					return err
				}
			}
			return a.showChecks(struct {
				api.Check
				Others []api.Check `json:"other_models"`
			}{checks[0], checks[1:]}, checks...)
		}),
	}
	wordFlag(cmd, &role, "role", "test only this model", api.ModelRoles()...)
	return cmd
}

func (a *app) unsetProviderCommand() *cobra.Command {
	var role api.ModelRole
	cmd := &cobra.Command{
		Use:     "unset --role ROLE",
		Short:   "Do without a background, fallback or embedding model",
		Example: "  factotum provider unset --role embedding",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			if role == "" {
				return api.BadInput("name a role").WithHint("Give --role background, fallback or embedding")
			}
			if err := a.client.UnsetProvider(ctx, role); err != nil {
				return err
			}
			return a.report(map[string]api.ModelRole{"unset": role}, func() { a.out.line(plain, "There is no %s model now.", role) })
		}),
	}
	wordFlag(cmd, &role, "role", "the model to do without", api.ModelRoles()[1:]...)
	return cmd
}

func (a *app) modelsCommand() *cobra.Command {
	var of api.ProviderChange
	var keyStdin bool
	cmd := &cobra.Command{
		Use:     "models [NAME]",
		Short:   "List a provider's models, storing nothing",
		Example: "  factotum provider models\n  factotum provider models anthropic --key-stdin < key.txt",
		Args:    takes(0, 1),
		RunE: a.connected(func(ctx context.Context, args []string) (err error) {
			if of.Name = append(args, "")[0]; keyStdin {
				if of.Key, err = a.key(ctx, of.Name, true); err != nil {
					return err
				}
			}
			models, err := a.client.Models(ctx, of)
			if err != nil {
				return err
			}
			return list(a, models, "The provider lists no models.", []string{"MODEL"}, func(model string) []string { return []string{model} })
		}),
	}
	endpointFlags(cmd, &of, &keyStdin)
	return cmd
}

func endpointFlags(cmd *cobra.Command, change *api.ProviderChange, keyStdin *bool) {
	wordFlag(cmd, &change.Role, "role", "what the model is for (default: main)", api.ModelRoles()...)
	cmd.Flags().StringVar(&change.BaseURL, "base-url", "", "the endpoint's `URL`, up to and including any /v1")
	cmd.Flags().BoolVar(keyStdin, "key-stdin", false, "read the key from stdin")
}

func (a *app) setProviderCommand() *cobra.Command {
	var change api.ProviderChange
	var keyStdin bool
	cmd := &cobra.Command{
		Use:   "set [NAME]",
		Short: "Choose a well-known provider, or any OpenAI-compatible endpoint",
		Long: `Choose a provider from 'factotum provider list', or any OpenAI-compatible endpoint.

A key is never an argument: type it at the prompt, or pipe it in with
--key-stdin. With no key, one stored earlier for the same address stays in use.

With --role, choose a cheaper model for background work, a fallback for when
another fails, or an embedding model for memory search.`,
		Example: `  factotum provider set openai
  factotum provider set ollama --model qwen3
  factotum provider set --role background --model gpt-5.4-mini
  factotum provider set anthropic --role fallback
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
			if err := a.report(provider, func() { showProviders(a.out, provider) }); err != nil || a.json {
				return err
			}
			a.log.line(faint, "Try it with: factotum provider test")
			return nil
		}),
	}
	endpointFlags(cmd, &change, &keyStdin)
	cmd.Flags().StringVar(&change.Model, "model", "", "the model's `NAME`")
	return cmd
}

func showProviders(s *screen, providers ...api.Provider) {
	rows := [][]string{{"ROLE", "PROVIDER", "MODEL", "ADDRESS", "KEY"}}
	for _, p := range providers {
		key := "none"
		if p.HasKey {
			key = "stored"
		}
		rows = append(rows, []string{string(p.Role), cmp.Or(p.Name, "custom"), p.Model, p.BaseURL, key})
	}
	s.table(rows)
}
