package workspace

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// FoldersName is the place in a draft's view that holds the granted folders,
// while there are any. What lies in them keeps its absolute path as its key.
const FoldersName = ".folders"

var errReadOnly = refusal{syscall.EROFS, "the owner has not granted writing there"}

// Attach says how to learn which folders are granted now. None of them may hold
// the workspace or lie in it, and each one's Name lies directly in FoldersName.
func (w *Workspace) Attach(folders func() []api.Folder) { w.attached.Store(&folders) }

func (w *Workspace) folders() []api.Folder {
	if folders := w.attached.Load(); folders != nil {
		return (*folders)()
	}
	return nil
}

func (w *Workspace) folder(matches func(api.Folder) bool) (api.Folder, bool) {
	folders := w.folders()
	if i := slices.IndexFunc(folders, matches); i >= 0 {
		return folders[i], true
	}
	return api.Folder{}, false
}

// inView returns the name by which sandboxes reach a key, or "" if they cannot.
func (w *Workspace) inView(key string) string {
	if !path.IsAbs(key) {
		return key
	}
	if f, ok := w.folder(func(f api.Folder) bool { return f.Holds(key) }); ok {
		return f.Name + key[len(f.Path):]
	}
	return ""
}

// virtual reports whether a key is FoldersName or a name in it, and so on no disk.
func (w *Workspace) virtual(key string) bool {
	return api.Within(key, FoldersName) && len(w.folders()) > 0
}

// through returns the key of the granted folder that a key names, or else that key.
func (w *Workspace) through(key string) string {
	if api.Within(key, FoldersName) {
		if f, ok := w.folder(func(f api.Folder) bool { return f.Name == key }); ok {
			return f.Path
		}
	}
	return key
}

func (w *Workspace) isGranted(key string) bool {
	return path.IsAbs(key) && slices.ContainsFunc(w.folders(), func(f api.Folder) bool { return f.Path == key })
}

// mayWrite refuses a key that only grants for reading hold.
func (w *Workspace) mayWrite(key string) error {
	if w.virtual(key) {
		return errReadOnly
	}
	if !path.IsAbs(key) || w.inView(key) == "" {
		return nil
	}
	if _, ok := w.folder(func(f api.Folder) bool { return f.Write && f.Holds(key) }); !ok {
		return errReadOnly
	}
	return nil
}

func (d *Draft) lookVirtual(lstat lstatFunc, key string) (entry, error) {
	if key == FoldersName {
		return d.standIn(key)
	}
	if granted := d.w.through(key); granted != key {
		return d.lookBy(lstat, granted)
	}
	return entry{key: key}, nil
}

// standIn is a folder that is on no disk. It borrows the workspace's details.
func (d *Draft) standIn(key string) (entry, error) {
	root, err := nolink.Lstat(d.w.root)
	return entry{key: key, info: renamed{root, path.Base(key)}}, err
}

// listVirtual lists those of some virtual keys that are folders.
func (d *Draft) listVirtual(keys ...string) (entries []fs.DirEntry) {
	for _, key := range keys {
		if e, err := d.look(key); err == nil && e.isDir() {
			entries = append(entries, fs.FileInfoToDirEntry(renamed{e.info, path.Base(key)}))
		}
	}
	return entries
}

func (d *Draft) listFolders() []fs.DirEntry {
	var names []string
	for _, f := range d.w.folders() {
		names = append(names, f.Name)
	}
	slices.Sort(names)
	return d.listVirtual(names...)
}

// listForPrograms leaves out the scratch, and a tmp that holds nothing else.
// Programs have it as /tmp, and `git add .` must not find it.
func (d *Draft) listForPrograms(e entry) ([]fs.DirEntry, error) {
	entries, err := d.list(e)
	if e.key != "." && e.key != scratchParent {
		return entries, err
	}
	return slices.DeleteFunc(entries, func(child fs.DirEntry) bool {
		key := join(e.key, child.Name())
		if key != scratchParent || !occupied(d.own(d.scratch)) {
			return key == d.scratch
		}
		tmp, _ := d.look(key)
		others, err := d.listForPrograms(tmp)
		return err == nil && len(others) == 0
	}), err
}

// listForTools shows FoldersName too. Programs can enter it but are not shown
// it, so that `git add .`, `git clean` and `tar c .` keep to the workspace.
func (d *Draft) listForTools(e entry) ([]fs.DirEntry, error) {
	entries, err := d.list(e)
	if e.key == "." && d.w.virtual(FoldersName) {
		entries = append(entries, d.listVirtual(FoldersName)...)
		slices.SortFunc(entries, byName)
	}
	return entries, err
}

func byName(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }
