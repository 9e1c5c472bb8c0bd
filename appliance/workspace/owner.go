package workspace

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/swap"
)

// The methods here serve the owner's clients, on the workspace itself. They
// follow no link, and see neither scratch nor what is blacklisted.

func (w *Workspace) forOwner(name string) (string, error) {
	name = path.Clean(cmp.Or(name, "."))
	if path.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../") {
		return "", api.BadInput("%q is not a path within the workspace", name)
	}
	if nobody := (Draft{w: w, scratch: scratchParent + "/-"}); nobody.hidden(name) {
		return "", api.NotFound("%q is blacklisted, or belongs to a task", name)
	}
	return path.Join(w.root, name), nil
}

func explain(name string, err error) error {
	if nolink.Missing(err) {
		return api.NotFound("the workspace has no %q, unless behind a link", name)
	}
	return err
}

// List returns a folder's entries by name, folders first.
func (w *Workspace) List(folder string) ([]api.File, error) {
	abs, err := w.forOwner(folder)
	if err != nil {
		return nil, err
	}
	entries, err := nolink.ReadDir(abs)
	files, open := []api.File{}, nolink.Folders{}
	defer open.Close()
	for _, e := range entries {
		name := path.Join(folder, e.Name())
		abs, err := w.forOwner(name)
		if err != nil {
			continue
		}
		if info, err := open.Lstat(abs); err == nil { // else it has just gone
			files = append(files, fileOf(name, info))
		}
	}
	slices.SortFunc(files, func(a, b api.File) int {
		rank := map[bool]int{false: 1}
		return cmp.Or(rank[a.Folder]-rank[b.Folder], strings.Compare(strings.ToLower(a.Path), strings.ToLower(b.Path)))
	})
	return files, explain(folder, err)
}

func fileOf(name string, info fs.FileInfo) api.File {
	return api.File{Path: name, Folder: info.IsDir(), Link: info.Mode()&fs.ModeSymlink != 0, Size: info.Size(), Modified: info.ModTime()}
}

// Open opens a file for reading.
func (w *Workspace) Open(name string) (*os.File, error) {
	abs, err := w.forOwner(name)
	if err != nil {
		return nil, err
	}
	f, err := nolink.OpenFile(abs, os.O_RDONLY, 0)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, api.BadInput("%q is not a file", name)
	}
	return f, explain(name, err)
}

// Add stores a new file, whole or not at all. If the name is taken, it gets a number.
func (w *Workspace) Add(name string, content io.Reader) (api.File, error) {
	name = path.Clean(name)
	abs, err := w.forOwner(name)
	if err != nil || name == "." {
		return api.File{}, cmp.Or[error](err, api.BadInput("the file has no name"))
	}
	if err := w.makeFolder(path.Dir(abs)); err != nil {
		return api.File{}, explain(path.Dir(name), err)
	}
	token := rand.Text()
	partial, trail := path.Join(path.Dir(abs), swap.Prefix+token), path.Join(w.state, trailPrefix+token)
	if err := os.Symlink(partial, trail); err != nil {
		return api.File{}, failed("store", name, err)
	}
	defer os.Remove(trail)
	f, err := nolink.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return api.File{}, explain(path.Dir(name), err)
	}
	defer f.Close()
	defer nolink.Remove(partial) //nolint:errcheck // the file has its real name by then, or an error of its own
	_, err = io.Copy(f, content)
	info, errStat := f.Stat()
	if err := cmp.Or(err, errStat, f.Sync()); err != nil {
		return api.File{}, err
	}
	stem, ext := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	for n := 2; ; n++ {
		if err := nolink.Link(partial, path.Join(w.root, name)); !errors.Is(err, fs.ErrExist) {
			return fileOf(name, info), cmp.Or(err, nolink.Sync(path.Dir(abs)))
		}
		name = fmt.Sprintf("%s-%d%s", stem, n, ext)
	}
}

// trailPrefix starts the name of a link, in the state, to a file that Add is writing.
const trailPrefix = "adding-"

// dropPartials removes what Add was writing when a crash came.
func (w *Workspace) dropPartials() error {
	entries, err := os.ReadDir(w.state)
	for _, e := range entries {
		trail := path.Join(w.state, e.Name())
		if partial, err := os.Readlink(trail); err == nil && strings.HasPrefix(e.Name(), trailPrefix) {
			_, _ = nolink.Remove(partial), os.Remove(trail) // it may never have been made
		}
	}
	return err
}

func (w *Workspace) makeFolder(abs string) error {
	if abs == w.root {
		return nil
	}
	if err := w.makeFolder(path.Dir(abs)); err != nil {
		return err
	}
	if err := nolink.Mkdir(abs, 0o755); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
