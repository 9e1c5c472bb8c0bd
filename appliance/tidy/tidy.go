// Package tidy keeps what Factotum stores for its own sake from growing without end.
package tidy

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/internal/lazy"
)

const (
	day = 24 * time.Hour
	// draftsFor is how long a task that was delivered keeps its scratch for a follow-up.
	draftsFor = 7 * day
)

// Run tidies once a day until ctx ends. A file's time tells brokers that come and go when that is.
func Run(ctx context.Context, store *config.Store, b *broker.Broker) {
	stamp := store.Home().State("tidied")
	for {
		wait := day
		if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < day {
			wait -= time.Since(info.ModTime())
		} else {
			if err == nil { // a new home has nothing to tidy
				err = once(store, b, time.Now())
			}
			if ctx.Err() != nil {
				return
			} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
				slog.Warn("not all was tidied", "error", err)
			}
			_ = os.WriteFile(stamp, []byte("\n"), 0o600) // at worst the next broker tidies again
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(wait, day/4)): // a timer stands still while a laptop sleeps
		}
	}
}

// once does nothing while the settings have a mistake, which may be in the very bound that the owner is raising.
func once(store *config.Store, b *broker.Broker, now time.Time) error {
	settings, err := store.Current()
	if err != nil {
		return err
	}
	cache, err := config.CacheDir()
	if err != nil {
		return err
	}
	keep, copies := settings.Keep, config.RealPath(store.Home().State("backups"))
	return errors.Join(
		b.Prune(now.AddDate(0, 0, -keep.UndoDays), keep.UndoMiB.Bytes(), now.Add(-draftsFor)),
		pruneCopies(copies, now.AddDate(0, 0, -keep.CopyDays)),
		pruneCopies(filepath.Join(copies, "apps"), now.AddDate(0, 0, -keep.CopyDays)),
		pruneCache(cache, settings.Container.Image, now.Add(-cachedFor)),
	)
}

// copyName gives what a copy is of, before its time.
var copyName = lazy.Regexp(`^(reset)-\d{8}-[\d.]+$|^(.+)-\d{4}-\d\d-\d\d-[\d.]+\.zip$`)

// pruneCopies spares the latest copy of each thing, which may be all that is left of it.
func pruneCopies(dir string, before time.Time) (err error) {
	entries, _ := os.ReadDir(dir) // most homes have none
	previous := map[string]fs.DirEntry{}
	for _, e := range entries {
		name := copyName().FindStringSubmatch(e.Name())
		if name == nil {
			continue
		}
		if older := previous[name[1]+name[2]]; older != nil {
			if info, errInfo := older.Info(); errInfo == nil && info.ModTime().Before(before) {
				err = errors.Join(err, nolink.RemoveAll(filepath.Join(dir, older.Name())))
			}
		}
		previous[name[1]+name[2]] = e
	}
	return err
}
