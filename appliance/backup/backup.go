// Package backup makes one archive of a running home, by hand or on a schedule,
// and makes a home of such an archive. docs/backup.md is its manual.
package backup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/backup/archive"
	"github.com/factotum/factotum/appliance/backup/homedir"
	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/vault"
)

// Backups takes those of one home, one at a time. It is safe for concurrent use.
type Backups struct {
	home   config.Home
	broker *broker.Broker
	vault  *vault.Vault
	// replanned rings when the plan has changed.
	replanned chan struct{}

	taking, noting sync.Mutex
}

// New reads nothing yet.
func New(home config.Home, b *broker.Broker, v *vault.Vault) *Backups {
	return &Backups{home: home, broker: b, vault: v, replanned: make(chan struct{}, 1)}
}

// Check refuses an order that Write could not, or should not, carry out.
func (b *Backups) Check(order api.BackupOrder) error {
	if order.File == "-" {
		return archive.CheckLock(order.Lock)
	}
	return cmp.Or(archive.CheckLock(order.Lock), b.checkPlace(filepath.Dir(order.File)))
}

func (b *Backups) checkPlace(dir string) error {
	if !filepath.IsAbs(dir) {
		return api.BadInput("%q is not an absolute path", dir)
	}
	for _, name := range append([]string{"."}, folders...) {
		if inside := config.RealPath(filepath.Join(string(b.home), name)); api.Within(config.RealPath(dir), inside) {
			return api.BadInput("a backup cannot lie in %s, which it is a backup of", inside).WithHint("Choose another folder, best on another disk")
		}
	}
	return nil
}

// Write writes an archive for an order that has passed Check.
func (b *Backups) Write(ctx context.Context, order api.BackupOrder, to io.Writer) (api.Backup, error) {
	return b.audited("backup", order.File, func(made *api.Backup) error { return b.write(ctx, order.Lock, to, made) })
}

func (b *Backups) audited(tool, file string, take func(*api.Backup) error) (api.Backup, error) {
	b.taking.Lock()
	defer b.taking.Unlock()
	made := api.Backup{File: file, Time: time.Now()}
	err := b.broker.ForOwner(api.AuditEntry{Tool: tool}, func() (string, error) {
		err := take(&made)
		return fmt.Sprintf("Back up %d files, with the keys, to %s", made.Files, file), err
	})
	return made, err
}

func (b *Backups) write(ctx context.Context, lock api.BackupLock, to io.Writer, made *api.Backup) error {
	out, err := archive.NewWriter(counter{to, &made.Bytes}, lock, archive.Label{Taken: made.Time, Home: string(b.home), Workspace: b.home.Workspace()})
	if err != nil {
		return err
	}
	defer out.Abandon()
	cache, _ := config.CacheDir() // without one, there is none to leave out
	s := &snapshot{
		ctx: ctx, home: b.home, dir: b.home.State(homedir.Staging), out: out, report: made,
		shunned: []string{string(b.home), config.RealPath(cache)},
	}
	if err := s.take(func() error { return b.walk(s) }); err != nil {
		return err
	}
	if err := s.write(archive.Entry{Name: ownKey, Mode: 0o600, Time: made.Time}, b.vault.OwnKey()); err != nil {
		return err
	}
	return out.Close()
}

// walk takes the journal last: it is written ahead of the files, and can finish what they lack.
func (b *Backups) walk(s *snapshot) error {
	return b.broker.Still(func() error {
		dir := s.real(appsState)
		apps, err := os.ReadDir(dir)
		if err != nil {
			return s.unread(appsState, err)
		}
		for _, a := range apps {
			if name := path.Join(appsState, a.Name()); err == nil && !leftOut(name) {
				err = b.broker.Apps().AtRest(a.Name(), func() error { return s.add(name, path.Join(dir, a.Name()), a.Type()) })
			}
		}
		return err
	}, func(copyJournal func(string) error) error {
		// The workspace is the long part, so the rest comes closer to the journal.
		if err := s.add(workRoot, "", fs.ModeDir); err != nil {
			return err
		}
		if err := s.entries(".", s.real("."), workRoot, appsState, journalDB, ownKey); err != nil {
			return err
		}
		return s.make(journalDB, copyJournal)
	})
}

type counter struct {
	io.Writer
	total *int64
}

func (c counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	*c.total += int64(n)
	return n, err
}
