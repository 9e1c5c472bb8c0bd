package terminal

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) connectCommand() *cobra.Command {
	var to api.Connection
	var tokenStdin bool
	cmd := &cobra.Command{
		Use:   "connect SERVICE",
		Short: "Let tasks use one of your accounts",
		Long: `Let tasks clone from and push to a git server with your account.

The token stays in the broker, which adds it to git's requests outside the
container. Reading is then free, and a push asks. A token is never an argument:
type it at the prompt, or pipe it in with --token-stdin.`,
		Example: `  factotum connect github
  factotum connect git --base-url https://git.example.com --token-stdin < token.txt
  factotum connect list`,
		Args: takes(1, 1),
		RunE: a.connected(func(ctx context.Context, args []string) (err error) {
			known, err := a.client.Connections(ctx)
			if err == nil && !slices.ContainsFunc(known, func(c api.Connection) bool { return strings.EqualFold(c.Service, args[0]) }) {
				return api.BadInput("that is not a supported service").WithHint("See `factotum connect list`")
			}
			if !tokenStdin && !isTerminal(os.Stdin) {
				return api.BadInput("there is no terminal at which to ask for the token").WithHint("Pipe it in with --token-stdin")
			}
			if to.Token, err = a.key(ctx, "", true); err != nil {
				return err
			}
			to.Service = args[0]
			made, err := a.client.Connect(ctx, to)
			if err != nil {
				return err
			}
			return a.report(made, func() {
				a.out.line(plain, "Connected %s. Its token goes to repositories under %s", made.Service, made.BaseURL)
			})
		}),
	}
	cmd.Flags().StringVar(&to.BaseURL, "base-url", "", "the server's `URL`; with a path, only what lies under it")
	cmd.Flags().StringVar(&to.User, "user", "", "the user `NAME` that goes with the token")
	cmd.Flags().BoolVar(&tokenStdin, "token-stdin", false, "read the token from stdin")
	cmd.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the supported services, and which are connected",
		Example: "  factotum connect list --json",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			all, err := a.client.Connections(ctx)
			if err != nil {
				return err
			}
			return list(a, all, "", []string{"SERVICE", "CONNECTED TO"}, func(c api.Connection) []string {
				return []string{c.Service, cmp.Or(c.BaseURL, "-")}
			})
		}),
	})
	return cmd
}

func (a *app) disconnectCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "disconnect SERVICE|URL",
		Short:   "Stop using an account",
		Example: "  factotum disconnect github",
		Args:    takes(1, 1),
		RunE: a.connected(func(ctx context.Context, args []string) error {
			gone, err := a.client.Disconnect(ctx, args[0])
			if err != nil {
				return err
			}
			return a.report(gone, func() {
				for _, c := range gone {
					a.out.line(plain, "Disconnected %s. The token itself works until you revoke it there.", c.BaseURL)
				}
			})
		}),
	}
}
