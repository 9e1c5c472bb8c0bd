package terminal

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/internal/amount"
)

func (a *app) restoreCommand() *cobra.Command {
	var p passphrase
	var replace bool
	cmd := a.takesPassphrase(&cobra.Command{
		Use:   "restore FILE",
		Short: "Make the home what a backup holds",
		Long: `Make the home what a backup holds. Nothing changes until all of it is unpacked
and checked. Tasks that were under way are stopped, and host mode is off.

With - as FILE, it comes from stdin, after the passphrase's line.`,
		Example: "  factotum restore /mnt/usb/factotum.backup\n  cat passphrase.txt factotum.backup | factotum restore - --passphrase-stdin --replace",
		Args:    takes(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.restore(cmd.Context(), args[0], &p, replace) },
	}, &p)
	cmd.Flags().BoolVar(&replace, "replace", false, "restore over a home that is not empty, and keep that aside")
	return cmd
}

func (a *app) restore(ctx context.Context, file string, p *passphrase, replace bool) error {
	var from io.Reader = p.stdin
	ask := func() (string, error) { return p.read("Passphrase: ") }
	if file == "-" {
		if !p.fromStdin {
			return api.BadInput("a backup on stdin must come after a line with its passphrase").WithHint("Add --passphrase-stdin")
		}
		text, err := ask()
		if err != nil {
			return err
		}
		if before, version, ranOn := strings.Cut(text, api.BackupMagic); ranOn { // its file had no last newline
			if text = strings.TrimSpace(before); text == "" {
				return api.BadInput("the backup on stdin has no passphrase before it")
			}
			from = io.MultiReader(strings.NewReader(api.BackupMagic+version+"\n"), from)
		}
		ask = func() (string, error) { return text, nil }
	} else {
		f, err := os.Open(file)
		if err != nil {
			return err
		}
		defer f.Close()
		from = f
	}
	ctx, stop := signal.NotifyContext(ctx, endings()...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends a read that hangs
	done, err := a.Backups.Restore(ctx, from, func() (string, error) {
		defer func() { spinner.start(a.log, "Restoring", time.Now()) }()
		return ask()
	}, replace)
	if err != nil {
		return err
	}
	return a.report(done, func() {
		a.out.line(green, "Restored %s of %s to %s", amount.Of(done.Files, "file"), clock(done.Taken), done.Home)
		if done.Replaced != "" {
			a.out.line(plain, "The home as it was is in %s. Delete that once you are sure.", done.Replaced)
		}
		for _, note := range done.Notes {
			a.out.line(yellow, "%s", note)
		}
		a.out.line(faint, "Grants and accounts are as they were then, even those that you have revoked since. See `factotum grants list`.")
	})
}
