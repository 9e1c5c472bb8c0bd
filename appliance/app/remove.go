package app

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/internal/whole"
)

// Remove saves an app with its data, as an archive that Import takes, and then deletes it.
func (a *App) Remove(ctx context.Context) (backup string, err error) {
	as := a.apps
	as.syncing.Lock()
	defer as.syncing.Unlock()
	_ = as.sync(ctx, byHand) // so that the backup has the latest files
	d := a.Describe()
	if d.Problem != "" {
		return "", api.Conflict("what is in %s cannot run, and so cannot be backed up: %s", d.Folder, d.Problem).
			WithHint("Roll the app back first, or delete that folder yourself")
	}
	if backup, err = a.archive(ctx); err == nil {
		err = as.rewrite(func(draft *workspace.Draft) error { return bundle{}.writeTo(draft, d.Folder) })
	}
	if err != nil {
		return "", err
	}
	a.dropWishes(nil)
	err = a.erase()
	_ = as.sync(ctx, byHand) // as above
	as.mu.Lock()
	delete(as.known, a.id)
	as.mu.Unlock()
	return backup, err
}

// retire stops an app whose folder has gone, as after an undo. Its data stays in
// case that comes back, and is archived so that the owner can get at it meanwhile.
func (a *App) retire(ctx context.Context) {
	a.dropWishes(nil)
	if _, err := a.Running(); err == nil {
		if _, err := a.archive(context.WithoutCancel(ctx)); err != nil {
			slog.Warn("an app whose folder has gone was not archived", "app", a.Name(), "error", err)
		}
	}
	a.halt()
	a.tell(Replaced)
}

// archive saves the app with its data among the backups, and returns the file.
func (a *App) archive(ctx context.Context) (string, error) {
	e, err := a.pack(ctx, true)
	if err != nil {
		return "", err
	}
	defer e.Close()
	name := filepath.Join(a.apps.Backups, e.name+time.Now().Format("-2006-01-02-150405.000")+".zip")
	return name, cmp.Or(statefile.MakeDir(a.apps.Backups), whole.Write(name, e.Write))
}
