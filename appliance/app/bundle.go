package app

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app/data"
	"github.com/factotum/factotum/appliance/app/manifest"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/internal/lazy"
	"github.com/factotum/factotum/runtimes"
)

const (
	maxFiles = 2000
	maxBytes = 50 << 20
	// Public is the folder of an app's page.
	Public     = "public"
	migrations = "migrations"
)

// folder is an app's place in the workspace, NAME_HASH. The hash is its id, so that a new name keeps its data.
type folder struct{ base, name, id string }

var (
	hashed   = lazy.Regexp(`^(.+)_([0-9a-f]{6,32})$`)
	nameless = lazy.Regexp(`[^a-z0-9]+`)
)

func folderNamed(base string) folder {
	f := folder{base, base, "plain-" + audit.Digest(base)[:12]}
	if found := hashed().FindStringSubmatch(base); found != nil {
		f.name, f.id = found[1], found[2]
	}
	// It must do as the first part of a host's name.
	f.name = cmp.Or(strings.Trim(fmt.Sprintf("%.24s", nameless().ReplaceAllString(strings.ToLower(f.name), "-")), "-"), "app")
	return f
}

func newFolder(name string) folder {
	id := make([]byte, 4)
	_, _ = rand.Read(id) // it cannot fail
	return folderNamed(fmt.Sprintf("%s_%x", folderNamed(name).name, id))
}

func (f folder) path() string { return path.Join(api.AppFolder, f.base) }

// foldersOf lists the folders that have a manifest.
func foldersOf(d *workspace.Draft) (all []folder) {
	entries, _ := d.ReadDir(api.AppFolder) // without it there are no apps
	for _, e := range entries {
		if _, err := d.Lstat(path.Join(api.AppFolder, e.Name(), manifest.File)); err == nil && e.IsDir() {
			all = append(all, folderNamed(e.Name()))
		}
	}
	return all
}

// bundle is an app's files, by their paths.
type bundle map[string][]byte

// draftFS lets a draft be walked.
type draftFS struct{ *workspace.Draft }

func (d draftFS) Open(name string) (fs.File, error) { return d.OpenFile(name, os.O_RDONLY, 0) }

func readBundle(d *workspace.Draft, dir string) (bundle, error) { return gather(draftFS{d}, dir) }

// isClutter reports whether a name is that of installed packages, or is hidden, as .env and .git are.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") && !slices.Contains([]string{".babelrc", ".postcssrc", ".browserslistrc", ".gitkeep", ".keep"}, name) || isRemade(name)
}

// isRemade reports whether a folder holds what a program makes again by itself, and so is nobody's data.
func isRemade(name string) bool {
	return slices.Contains([]string{"node_modules", "__pycache__", "venv", ".venv", ".git", ".cache", ".next", ".nuxt", ".pytest_cache"}, name)
}

var databaseName = lazy.Regexp(`\.(db|sqlite3?)(-wal|-shm|-journal)?$`)

func isDatabase(name string) bool { return databaseName().MatchString(name) }

// gather leaves out clutter and databases.
func gather(files fs.FS, dir string) (bundle, error) {
	b, room := bundle{}, int64(maxBytes)
	return b, fs.WalkDir(files, dir, func(name string, e fs.DirEntry, err error) error {
		inside := strings.TrimPrefix(name, dir+"/")
		switch {
		case err != nil || name == dir:
			return err
		case isClutter(e.Name()) || isDatabase(e.Name()):
			return map[bool]error{true: fs.SkipDir}[e.IsDir()]
		case e.IsDir():
			return nil
		case !e.Type().IsRegular():
			return fmt.Errorf("%s is a link or a special file, which an app may not hold", inside)
		}
		f, err := files.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		b[inside], err = io.ReadAll(io.LimitReader(f, room+1))
		if room -= int64(len(b[inside])); room < 0 || len(b) > maxFiles {
			return fmt.Errorf("an app may have %d files, and %d MiB in all", maxFiles, maxBytes>>20)
		}
		return err
	})
}

func (b bundle) names() []string { return slices.Sorted(maps.Keys(b)) }

func (b bundle) hash() string {
	var parts []string
	for _, name := range b.names() {
		parts = append(parts, name, string(b[name]))
	}
	return audit.Digest(parts...)[:24]
}

// manifest also checks that the app has what its manifest needs.
func (b bundle) manifest() (*manifest.Manifest, error) {
	m, err := manifest.Parse(b[manifest.File])
	if err != nil {
		return nil, err
	}
	if b[Public+"/index.html"] == nil && m.Server == nil {
		return nil, errors.New("it has no public/index.html")
	}
	for name, o := range m.Operations {
		if o.SQL == "" && b["handlers.js"] == nil && b["handlers.py"] == nil {
			return nil, fmt.Errorf("the operation %s has no sql, and there is no handlers.js or handlers.py", name)
		}
	}
	return m, nil
}

// migrations has none of a server's, which are for its own database.
func (b bundle) migrations() (all []data.Migration) {
	if m, err := manifest.Parse(b[manifest.File]); err != nil || m.Server != nil {
		return nil
	}
	for _, name := range b.names() {
		if dir, base := path.Split(name); dir == migrations+"/" && path.Ext(base) == ".sql" {
			all = append(all, data.ReadMigration(base, strings.TrimPrefix(string(b[name]), "\ufeff")))
		}
	}
	return all
}

// unpack makes a folder of the files, unless it is there.
func (b bundle) unpack(ctx context.Context, dir string) error {
	defer os.Remove(dir + ".lock")
	return runtimes.Once(ctx, dir, func(staging string) (err error) {
		for name, content := range b {
			name = filepath.Join(staging, name)
			err = cmp.Or(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600))
		}
		return err
	})
}

// writeTo has a folder of a draft hold exactly these files, besides those that gather leaves out.
func (b bundle) writeTo(d *workspace.Draft, dir string) (err error) {
	old, _ := readBundle(d, dir) // what cannot be read is not removed
	for name := range old {
		if b[name] == nil {
			err = cmp.Or(err, d.Remove(path.Join(dir, name)))
			for parent := path.Dir(path.Join(dir, name)); parent != api.AppFolder && d.Remove(parent) == nil; { // while it is empty
				parent = path.Dir(parent)
			}
		}
	}
	for name, content := range b {
		if had, ok := old[name]; err == nil && (!ok || !bytes.Equal(had, content)) {
			_, err = d.WriteFile(path.Join(dir, name), bytes.NewReader(content))
		}
	}
	return err
}

func (b bundle) find(picks func(string) bool) string {
	names := b.names()
	if i := slices.IndexFunc(names, func(name string) bool { return picks(string(b[name])) }); i >= 0 {
		return names[i]
	}
	return ""
}
