package app

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app/data"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/statefile"
)

// Export is an app on its way into an archive. The caller must close it.
type Export struct {
	name   string
	bundle bundle
	// data is a copy of its data, if that is wanted: a file or, if it has a server, a folder.
	data   string
	server bool
}

// Export refuses an app that holds what looks like a key.
func (a *App) Export(ctx context.Context, withData bool) (*Export, error) {
	e, err := a.pack(ctx, withData)
	if err != nil {
		return nil, err
	}
	hasKey := func(text string) bool { return a.apps.Host.WithoutKeys(text) != text }
	place := e.bundle.find(hasKey)
	if withData && place == "" && e.server {
		err = eachFile(os.DirFS(e.data), every, func(name string, content io.Reader) error {
			text, err := io.ReadAll(content)
			if hasKey(string(text)) {
				place = name
			}
			return err
		})
	} else if withData && place == "" {
		var db *data.DB
		if db, err = data.Open(e.data); err == nil {
			if place, err = db.Find(ctx, hasKey); place != "" {
				place = "its data, in " + place + ","
			}
			err = errors.Join(err, db.Forget(), db.Close())
		}
	}
	if place != "" {
		err = api.Conflict("%s was not exported: %s holds what looks like a key", e.name, place)
	}
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// pack takes the files and the data of one moment.
func (a *App) pack(ctx context.Context, withData bool) (*Export, error) {
	e := &Export{name: a.Name()}
	err := a.use(ctx, func(db *data.DB) error {
		r, err := a.Running()
		if err == nil {
			e.bundle, err = gather(os.DirFS(r.Dir), ".")
		}
		if err != nil || !withData {
			return err
		}
		e.data = filepath.Join(a.apps.previewFolder(), journal.NewID("export"))
		if e.server = r.Server != nil; e.server {
			return a.saveMade(e.data)
		}
		return cmp.Or(statefile.MakeDir(a.apps.previewFolder()), db.Copy(e.data))
	})
	if err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Write writes a zip file.
func (e *Export) Write(to io.Writer) (err error) {
	archive := zip.NewWriter(to)
	add := func(name string, content io.Reader) {
		var w io.Writer
		if err == nil {
			w, err = archive.CreateHeader(&zip.FileHeader{Name: e.name + "/" + name, Method: zip.Deflate, Modified: time.Now()})
		}
		if err == nil {
			_, err = io.Copy(w, content)
		}
	}
	for _, name := range e.bundle.names() {
		add(name, bytes.NewReader(e.bundle[name]))
	}
	if e.server {
		errWalk := eachFile(os.DirFS(e.data), every, func(name string, content io.Reader) error {
			add(madeFolder+"/"+name, content)
			return err
		})
		err = cmp.Or(err, errWalk)
	} else if e.data != "" {
		f, errOpen := os.Open(e.data)
		if errOpen != nil {
			return errOpen
		}
		defer f.Close()
		add(dataFile, f)
	}
	return cmp.Or(err, archive.Close())
}

// Close removes the copy of the data.
func (e *Export) Close() error {
	if e.data == "" {
		return nil
	}
	return data.Remove(e.data)
}
