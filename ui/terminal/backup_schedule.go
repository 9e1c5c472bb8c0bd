package terminal

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/internal/amount"
)

const day = 24 * time.Hour

func (a *app) backupScheduleCommand() *cobra.Command {
	var p passphrase
	var every string
	var s api.BackupSchedule
	var cmd *cobra.Command
	cmd = a.takesPassphrase(&cobra.Command{
		Use:   "schedule [FOLDER]",
		Short: "Have `serve` take backups by itself",
		Long: `Have ` + "`serve`" + ` take backups by itself, starting at once. The passphrase is not stored.

Without FOLDER, or with "status", this shows the schedule. "off" ends it.`,
		Example: "  factotum backup schedule /mnt/usb\n  factotum backup schedule /mnt/usb --every 6h --keep 28",
		Args:    takes(0, 1),
		RunE: a.connected(func(ctx context.Context, args []string) (err error) {
			if len(args) == 0 && (cmd.Flags().Changed("every") || cmd.Flags().Changed("keep")) {
				return api.BadInput("name the folder too, as a schedule is always set whole")
			}
			if len(args) == 0 || args[0] == "status" {
				return a.showBackups(ctx)(a.client.Backups(ctx))
			} else if args[0] == "off" {
				return a.showBackups(ctx)(a.client.ScheduleBackups(ctx, api.BackupSchedule{}))
			}
			if s.Every, err = parseEvery(every); err != nil {
				return err
			}
			if s.Folder, err = filepath.Abs(args[0]); err != nil {
				return err
			}
			if s.Lock, err = p.newLock(); err != nil {
				return err
			}
			return a.showBackups(ctx)(a.client.ScheduleBackups(ctx, s))
		}),
	}, &p)
	cmd.Flags().StringVar(&every, "every", "day", "how often: hour, day, week, or a time such as 6h or 3d")
	cmd.Flags().IntVar(&s.Keep, "keep", 7, "how many to keep")
	return cmd
}

func parseEvery(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if every, ok := map[string]time.Duration{"hour": time.Hour, "hourly": time.Hour, "day": day, "daily": day, "week": 7 * day, "weekly": 7 * day}[text]; ok {
		return every, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * day, nil
	}
	every, err := time.ParseDuration(text)
	if err != nil {
		return 0, api.BadInput("--every takes hour, day, week, or a time such as 6h or 3d, and not %q", text)
	}
	return every, nil
}

func spellEvery(every time.Duration) string {
	switch {
	case every%day == 0:
		return strings.TrimPrefix(amount.Of(int(every/day), "day"), "1 ")
	case every%time.Hour == 0:
		return strings.TrimPrefix(amount.Of(int(every/time.Hour), "hour"), "1 ")
	}
	return amount.Of(int(every/time.Minute), "minute")
}

func (a *app) showBackups(ctx context.Context) func(api.Backups, error) error {
	return func(status api.Backups, err error) error {
		if err != nil {
			return err
		}
		return a.report(status, func() {
			if status.Last == nil {
				a.out.line(yellow, "There is no backup yet.")
			} else {
				a.showBackup("The last backup is of "+clock(status.Last.Time)+":", *status.Last)
			}
			plan := status.Plan
			if plan == nil {
				a.out.line(plain, "None is scheduled. To change that: factotum backup schedule FOLDER")
				return
			}
			a.out.line(plain, "One goes to %s every %s, which keeps the last %d. The next is due at %s.", plan.Folder, spellEvery(plan.Every), plan.Keep, clock(status.Next))
			if status.Failure != "" {
				a.out.line(red, "The latest attempt failed: %s", status.Failure)
			}
			if info, err := a.client.Info(ctx); err == nil && !info.Serving {
				a.out.line(yellow, "They are taken only while `factotum serve` runs, and it does not now.")
			}
		})
	}
}
