package backup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/backup/archive"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/internal/whole"
)

const (
	// planNote is in the vault, so that no edit can send backups elsewhere or to another key.
	planNote = "backup-plan"
	// retry is also the longest sleep, since a timer stands still while a laptop sleeps.
	retry = time.Hour

	stampLayout = "2006-01-02-150405Z"
	extension   = ".backup"
)

// past is what is noted of backups.
type past struct {
	Last *api.Backup `json:"last,omitempty"`
	// Tried is when the schedule last tried, and Failure why that was in vain.
	Tried   time.Time `json:"tried,omitzero"`
	Failure string    `json:"failure,omitempty"`
}

func pastFile(home config.Home) string { return home.State("backup.json") }

func (b *Backups) past() (p past) {
	text, _ := statefile.Read(pastFile(b.home), 1<<20) // without it, a backup is due
	_ = json.Unmarshal(text, &p)
	return p
}

func (p past) store(home config.Home) error {
	text, err := json.Marshal(p)
	return cmp.Or(err, statefile.Write(pastFile(home), text))
}

func (b *Backups) note(change func(*past)) error {
	b.noting.Lock()
	defer b.noting.Unlock()
	p := b.past()
	change(&p)
	return p.store(b.home)
}

// storedPlan is a schedule as the vault holds it.
type storedPlan struct {
	api.BackupSchedule
	// Mounted says that a disk was mounted on the folder. Without it, the folder is still there.
	Mounted bool `json:"mounted,omitempty"`
}

func isMountPoint(folder string) bool {
	var own, parent syscall.Stat_t
	return syscall.Stat(folder, &own) == nil && syscall.Stat(folder+"/..", &parent) == nil && own.Dev != parent.Dev
}

func (b *Backups) plan() (s storedPlan) {
	_ = json.Unmarshal([]byte(b.vault.Note(planNote)), &s) // with no note, there is no plan
	return s
}

// Status says when the last backup was, and when the next will be.
func (b *Backups) Status() api.Backups {
	p, plan := b.past(), b.plan().BackupPlan
	if plan.Folder == "" {
		return api.Backups{Last: p.Last}
	}
	next, now := p.Tried.Add(plan.Every), time.Now()
	if p.Failure != "" {
		next = p.Tried.Add(retry)
	}
	if next.Before(now) || p.Tried.After(now) { // a clock that was ahead must not put backups off
		next = now
	}
	return api.Backups{Last: p.Last, Plan: &plan, Next: next, Failure: p.Failure}
}

// Kept notes a backup that a client has stored.
func (b *Backups) Kept(made api.Backup) (api.Backups, error) {
	err := b.note(func(p *past) { p.Last = &made })
	return b.Status(), err
}

// Schedule sets the plan, whose first backup is due at once, or ends it.
func (b *Backups) Schedule(s api.BackupSchedule) (api.Backups, error) {
	summary, note := "Take no more backups", []byte{}
	if s.Folder != "" {
		if err := b.checkSchedule(s); err != nil {
			return api.Backups{}, err
		}
		summary = fmt.Sprintf("Back up to %s every %v, and keep %d", s.Folder, s.Every, s.Keep)
		note, _ = json.Marshal(storedPlan{s, isMountPoint(s.Folder)}) // it always marshals
	}
	err := b.broker.ForOwner(api.AuditEntry{Tool: "backup schedule"}, func() (string, error) {
		if err := b.vault.Update(nil, map[string]string{planNote: string(note)}); err != nil {
			return "", err
		}
		return summary, b.note(func(p *past) { p.Tried, p.Failure = time.Time{}, "" })
	})
	select {
	case b.replanned <- struct{}{}:
	default:
	}
	return b.Status(), err
}

func (b *Backups) checkSchedule(s api.BackupSchedule) error {
	switch err := cmp.Or(archive.CheckLock(s.Lock), b.checkPlace(s.Folder)); {
	case err != nil:
		return err
	case s.Every < time.Hour || s.Every > 366*24*time.Hour:
		return api.BadInput("backups can be from an hour to a year apart")
	case s.Keep < 1:
		return api.BadInput("at least one backup must be kept")
	}
	var probe *os.File
	err := os.MkdirAll(s.Folder, 0o700)
	if err == nil {
		probe, err = os.CreateTemp(s.Folder, ".probe")
	}
	if err != nil {
		return api.Conflict("Factotum cannot write to that folder: %v", err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Run takes the backups that are due until ctx ends.
func (b *Backups) Run(ctx context.Context) {
	for ctx.Err() == nil {
		var alarm <-chan time.Time
		if status := b.Status(); status.Plan != nil {
			wait := time.Until(status.Next)
			if wait <= 0 && b.attempt(ctx) == nil {
				continue
			} else if wait <= 0 {
				wait = retry
			}
			alarm = time.After(min(wait, retry))
		}
		select {
		case <-ctx.Done():
		case <-b.replanned:
		case <-alarm:
		}
	}
}

// attempt fails only if it could not note what came of it. A run of failures has one notice.
func (b *Backups) attempt(ctx context.Context) error {
	plan, before := b.plan(), b.past()
	if plan.Folder == "" {
		return nil
	}
	// The name is this home's own, so that neither another nor a restored copy removes its backups.
	start := fmt.Sprintf("factotum-%.3x-", b.vault.Derive("backups of "+string(b.home)))
	file := filepath.Join(plan.Folder, start+time.Now().UTC().Format(stampLayout)+extension)
	made, failure := b.audited("scheduled backup", file, func(made *api.Backup) error {
		if plan.Mounted && !isMountPoint(plan.Folder) {
			return fmt.Errorf("no disk is mounted on %s", plan.Folder)
		}
		_ = removeOldest(plan.Folder, "."+start+"*", 0, "") // the parts that a crash has left only take up room
		return whole.Write(file, func(w io.Writer) error { return b.write(ctx, plan.Lock, w, made) })
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	taken := failure == nil
	if taken {
		failure = removeOldest(plan.Folder, start+strings.Repeat("?", len(stampLayout))+extension, plan.Keep-1, filepath.Base(file))
	}
	var errTell error
	switch warn := b.broker.Schedule().Warn; {
	case failure != nil && before.Failure == "":
		errTell = warn("The backup failed", failure.Error()+"\n\nIt is tried again every hour. See `factotum backup status`.")
	case len(made.Gaps) > 0 && (before.Last == nil || len(before.Last.Gaps) == 0):
		errTell = warn("The backup is incomplete", strings.Join(made.Gaps, "\n"))
	}
	err := errors.Join(errTell, b.note(func(p *past) {
		if taken {
			p.Last = &made
		}
		if b.plan().Lock.Recipient != plan.Lock.Recipient {
			return // a new plan has come meanwhile, and is due
		}
		if p.Tried, p.Failure = made.Time, ""; failure != nil {
			p.Failure = failure.Error()
		}
	}))
	if err != nil {
		slog.Error("a scheduled backup could not be noted", "error", errors.Join(failure, err))
	}
	return err
}

// removeOldest keeps some of the files that match, besides one that it spares whatever its name.
func removeOldest(dir, pattern string, keep int, spared string) (err error) {
	names, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
	names = slices.DeleteFunc(names, func(name string) bool { return name == spared })
	for _, name := range names[:max(0, len(names)-keep)] {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}
