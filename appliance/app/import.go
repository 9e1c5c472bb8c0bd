package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app/data"
	"github.com/factotum/factotum/appliance/app/foreign"
	"github.com/factotum/factotum/appliance/app/manifest"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace"
)

// Import adds an app, with the data that comes with it.
func (as *Apps) Import(ctx context.Context, files fs.FS, name string) (*App, error) {
	as.all()
	as.syncing.Lock()
	defer as.syncing.Unlock()
	f := newFolder(name)
	if slices.ContainsFunc(foldersOf(as.view()), func(other folder) bool { return other.name == f.name }) {
		return nil, api.Conflict("there is an app named %s already", f.name).WithHint("Give this one another name, with --name")
	}
	b, err := gather(files, ".")
	if place := b.find(func(text string) bool { return as.Host.WithoutKeys(text) != text }); err == nil && place != "" {
		err = fmt.Errorf("%s holds what looks like a key", place)
	}
	a := as.app(f)
	if err == nil {
		err = foreign.Adopt(b, f.name)
	}
	if err == nil {
		err = a.install(ctx, b, files)
	}
	if err == nil {
		err = as.rewrite(func(d *workspace.Draft) error { return b.writeTo(d, f.path()) })
	}
	if err != nil {
		return nil, errors.Join(api.Conflict("the app cannot be imported: %v", err), a.erase())
	}
	_ = as.sync(ctx, byHand) // other apps' problems are their own
	return a, nil
}

// install grants a server its packages, without which importing it would be in vain.
func (a *App) install(ctx context.Context, b bundle, files fs.FS) error {
	m, err := b.manifest()
	switch _, errMade := fs.Stat(files, madeFolder); {
	case err != nil:
	case m.Server == nil:
		err = a.takeData(ctx, files)
	case errMade == nil:
		made, _ := fs.Sub(files, madeFolder) // the name is valid
		err = a.loadMade(made, every)
	default:
		err = a.loadMade(files, isDatabase)
	}
	if err == nil {
		err = a.deploy(ctx, b, "Imported", "")
	}
	if err == nil && m.Server != nil && m.Server.Install != "" {
		_, err = a.Grant(api.AppGrant{Wish: manifest.Packages, Granted: true})
	}
	return err
}

func (a *App) takeData(ctx context.Context, files fs.FS) error {
	given, err := files.Open(dataFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err = cmp.Or(err, statefile.MakeDir(a.dir)); err != nil {
		return err
	}
	defer given.Close()
	own, err := statefile.Open(filepath.Join(a.dir, dataFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(own, io.LimitReader(given, data.MaxBytes))
	if err = errors.Join(err, own.Sync(), own.Close()); err == nil {
		err = a.use(ctx, func(db *data.DB) error { return cmp.Or(db.Verify(), db.Forget()) })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", dataFile, err)
	}
	return nil
}
