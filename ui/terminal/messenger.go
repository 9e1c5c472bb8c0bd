package terminal

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) messengerCommand() *cobra.Command {
	var order api.Pairing
	var secretStdin bool
	pair := &cobra.Command{
		Use:   "pair PLATFORM[@ACCOUNT]",
		Short: "Get a one-time code, and send it to your bot to become its owner",
		Long: `Get a one-time code, and send it to your bot to become its owner.

Connect the bot first, with "factotum connect PLATFORM", and have "factotum serve"
running. Slack also needs its app-level token, and WhatsApp its app secret.`,
		Example: "  factotum messenger pair telegram\n  factotum messenger pair slack@bot --secret-stdin < app-token.txt",
		Args:    takes(1, 1),
		RunE:    a.connected(func(ctx context.Context, args []string) error { return a.pair(ctx, args[0], order, secretStdin) }),
	}
	pair.Flags().BoolVar(&secretStdin, "secret-stdin", false, "read Slack's app-level token or WhatsApp's app secret from stdin")
	pair.Flags().StringVar(&order.Webhook, "listen", "", "the loopback `ADDRESS` of WhatsApp's webhook (default 127.0.0.1:7879)")
	return group(&cobra.Command{
		Use: "messenger", Short: "Chat and approve from Telegram, Slack, Discord or WhatsApp", Example: "  factotum messenger pair telegram",
	}, pair, &cobra.Command{
		Use: "list", Aliases: []string{"status"}, Short: "Say who is paired where, and whether it works", Example: "  factotum messenger list --json", Args: takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			all, err := a.client.Messengers(ctx)
			if err != nil {
				return err
			}
			return list(a, all, "", []string{"PLATFORM", "OWNER", "STATUS"}, func(m api.Messenger) []string {
				return []string{m.Platform, cmp.Or(whom(m), "-"), standing(m)}
			})
		}),
	}, &cobra.Command{
		Use: "unpair PLATFORM", Short: "Stop hearing and telling a chat", Example: "  factotum messenger unpair telegram", Args: takes(1, 1),
		RunE: a.connected(func(ctx context.Context, args []string) error {
			platform, _, _ := strings.Cut(args[0], "@") // one account of each can be paired
			m, err := a.client.Unpair(ctx, platform)
			if err != nil {
				return err
			}
			return a.report(m, func() { a.out.line(plain, "Unpaired %s. Its account stays connected.", m.Title) })
		}),
	})
}

func whom(m api.Messenger) string { return strings.TrimSpace(m.Owner + " " + m.Name) }

func standing(m api.Messenger) (words string) {
	switch {
	case m.Problem != "":
		words = m.Problem
	case !m.CodeExpires.IsZero():
		words = "waiting for the code"
	case m.Owner == "":
		words = "not paired"
	case m.Listening:
		words = "listening"
	default:
		words = "not listening; that takes `factotum serve`"
	}
	if m.Unsent > 0 {
		words += fmt.Sprintf(" (%d unsent)", m.Unsent)
	}
	return words
}

func (a *app) messenger(ctx context.Context, platform string) (api.Messenger, error) {
	all, err := a.client.Messengers(ctx)
	if i := slices.IndexFunc(all, func(m api.Messenger) bool { return strings.EqualFold(m.Platform, platform) }); i >= 0 {
		return all[i], nil
	}
	return api.Messenger{}, cmp.Or[error](err, api.BadInput("that is not a chat platform").WithHint("See `factotum messenger list`"))
}

func (a *app) pair(ctx context.Context, name string, order api.Pairing, secretStdin bool) error {
	name, order.Account, _ = strings.Cut(strings.ToLower(name), "@")
	m, err := a.messenger(ctx, name)
	if err != nil {
		return err
	}
	attended := isTerminal(os.Stdin) && a.log.terminal && !a.json
	if attended && len(m.Accounts) > 0 {
		for i, step := range m.Steps {
			a.log.line(plain, "%d. %s", i+1, step)
		}
	}
	switch {
	case secretStdin:
		order.Secret, err = a.key(ctx, "", true)
	case attended && m.Secret != "" && len(m.Accounts) > 0:
		order.Secret, err = a.readSecret("The " + m.Secret + " (hidden; empty keeps a stored one): ")
	}
	if err != nil {
		return err
	}
	made, err := a.client.Pair(ctx, m.Platform, order)
	if err != nil {
		return err
	}
	err = a.report(made, func() {
		if made.Webhook != "" {
			a.out.line(plain, "The webhook listens at http://%s/, and its verify token is %s", made.Webhook, made.VerifyToken)
		}
		a.out.line(plain, "On %s, send this code to %s in a direct chat, by %s:", m.Title, cmp.Or(made.Bot, "your bot"), made.Expires.Local().Format("15:04"))
		a.out.line(bold, "  %s", made.Code)
	})
	if err != nil || !attended {
		return err
	}
	return a.awaitPairing(ctx, m)
}

func (a *app) awaitPairing(ctx context.Context, before api.Messenger) error {
	spinner.start(a.log, "Waiting for the code", time.Now())
	for {
		time.Sleep(500 * time.Millisecond)
		switch m, err := a.messenger(ctx, before.Platform); {
		case err != nil:
			return err
		case m.Paired.After(before.Paired):
			a.out.line(green, "Paired with %s. If that is not you, run `factotum messenger unpair %s`.", whom(m), m.Platform)
			return nil
		case m.CodeExpires.IsZero():
			return api.Conflict("the code has run out, or was guessed at too often").WithHint("Pair again")
		}
	}
}
