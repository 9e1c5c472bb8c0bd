package terminal

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/internal/amount"
	"github.com/factotum/factotum/internal/whole"
)

// Backups is the part of backups that happens in the command's own process, so that the broker never sees a passphrase.
type Backups struct {
	Lock    func(passphrase string) (api.BackupLock, error)
	Restore func(ctx context.Context, from io.Reader, passphrase func() (string, error), replace bool) (api.Restored, error)
}

func (a *app) backupCommand() *cobra.Command {
	var p passphrase
	cmd := a.takesPassphrase(&cobra.Command{
		Use:   "backup FILE",
		Short: "Write all of the home to one encrypted file",
		Long: `Write all of the home to one encrypted file: settings, keys, the workspace,
memory, tasks, apps and the audit log. Work can go on meanwhile.

With - as FILE, it goes to stdout.`,
		Example: "  factotum backup /mnt/usb/factotum.backup\n  factotum backup schedule /mnt/usb\n  factotum backup status",
		Args:    takes(1, 1),
		RunE:    a.connected(func(ctx context.Context, args []string) error { return a.backUp(ctx, args[0], &p) }),
	}, &p)
	cmd.AddCommand(a.backupScheduleCommand(), &cobra.Command{
		Use:     "status",
		Aliases: []string{"list", "show"}, // or they would name files
		Short:   "Say when the last backup was, and when the next is",
		Example: "  factotum backup status --json",
		Args:    takes(0, 0),
		RunE:    a.connected(func(ctx context.Context, _ []string) error { return a.showBackups(ctx)(a.client.Backups(ctx)) }),
	}, &cobra.Command{
		Use:     "off",
		Short:   "Take no more scheduled backups, and keep those that there are",
		Example: "  factotum backup off",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			return a.showBackups(ctx)(a.client.ScheduleBackups(ctx, api.BackupSchedule{}))
		}),
	})
	return cmd
}

func (a *app) backUp(ctx context.Context, file string, p *passphrase) (err error) {
	order := api.BackupOrder{File: file}
	store := func(fill func(io.Writer) error) error { return fill(os.Stdout) }
	switch {
	case file != "-":
		order.File, err = backupFile(file)
		store = func(fill func(io.Writer) error) error { return whole.Write(order.File, fill) }
	case a.out.terminal:
		err = api.BadInput("a backup is not for the screen").WithHint("Name a file, or send stdout to one")
	default:
		a.out = a.log // stdout has the archive alone
	}
	if err == nil {
		order.Lock, err = p.newLock()
	}
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, endings()...)
	defer stop()
	spinner.start(a.log, "Backing up", time.Now())
	var made api.Backup
	if err := store(func(w io.Writer) (err error) {
		buffered := bufio.NewWriterSize(struct{ io.Writer }{w}, 256<<10) // a file's own ReadFrom would pass the buffer by
		if made, err = a.client.Backup(ctx, order, buffered); err != nil {
			return err
		}
		return buffered.Flush()
	}); err != nil {
		return err
	}
	if _, err := a.client.KeptBackup(ctx, made); err != nil {
		return err
	}
	if err := a.report(made, func() { a.showBackup("Backed up", made) }); err != nil || len(made.Gaps) == 0 {
		return err
	}
	return exitFailed
}

// backupFile lets a backup take the place of nothing but an earlier one.
func backupFile(name string) (string, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if target, err := filepath.EvalSymlinks(abs); err == nil {
		abs = target
	}
	if info, err := os.Stat(filepath.Dir(abs)); err != nil || !info.IsDir() || strings.HasSuffix(name, "/") {
		return "", api.BadInput("%s is not a file in a folder that exists", name)
	}
	info, err := os.Stat(abs)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return abs, nil
	}
	if !info.Mode().IsRegular() {
		return "", api.BadInput("%s is not a file", name).WithHint("Name a file, or - for stdout")
	}
	f, err := os.Open(abs)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if start, _ := bufio.NewReader(f).Peek(len(api.BackupMagic)); string(start) != api.BackupMagic {
		return "", api.Conflict("%s exists and is no backup, so it stays as it is", name)
	}
	return abs, nil
}

func (a *app) showBackup(lead string, b api.Backup) {
	where := ""
	if b.File != "-" {
		where = fmt.Sprintf(", in %s (%s)", b.File, amount.Size(b.Bytes))
	}
	a.out.line(green, "%s %s%s.", lead, amount.Of(b.Files, "file"), where)
	for _, gap := range b.Gaps {
		a.out.line(yellow, "  %s", gap)
	}
}
