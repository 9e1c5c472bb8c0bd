package workspace

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"syscall"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// entry is what the task sees at a key.
type entry struct {
	key  string
	info fs.FileInfo // nil if there is nothing
	// at is where it lies, and empty for a fixed folder that is yet to be made.
	at     string
	owned  bool // it lies in the draft or the scratch
	hidden bool
}

func (e entry) exists() bool { return e.info != nil }
func (e entry) isDir() bool  { return e.exists() && e.info.IsDir() }
func (e entry) isLink() bool { return e.exists() && e.info.Mode()&fs.ModeSymlink != 0 }
func (e entry) isFile() bool { return e.exists() && e.info.Mode().IsRegular() }

func (e entry) isSpecial() bool { return e.exists() && !e.isDir() && !e.isLink() && !e.isFile() }

// look finds a key whose parent is a folder in the view.
func (d *Draft) look(key string) (entry, error) { return d.lookBy(nolink.Lstat, key) }

type lstatFunc func(name string) (fs.FileInfo, error)

func (d *Draft) lookBy(lstat lstatFunc, key string) (entry, error) {
	if d.w.virtual(key) {
		return d.lookVirtual(lstat, key)
	}
	if d.hidden(key) {
		return entry{key: key, hidden: true}, nil
	}
	if d.inScratch(key) || d.written && key != "." && key != "/" {
		if e, err := entryAt(lstat, key, d.own(key)); err != nil || e.exists() {
			e.owned = true
			return e, err
		}
	}
	if d.marks[key].gone {
		return entry{key: key}, nil
	}
	e, err := entryAt(lstat, key, d.w.abs(key))
	if err == nil && !e.exists() && d.fixed(key) {
		return d.standIn(key)
	}
	return e, err
}

func entryAt(lstat lstatFunc, key, at string) (entry, error) {
	info, err := lstat(at)
	if nolink.Missing(err) {
		return entry{key: key}, nil
	}
	return entry{key: key, info: info, at: at}, err
}

func occupied(name string) bool {
	_, err := nolink.Lstat(name)
	return err == nil
}

// list merges a folder's entries, sorted by name.
func (d *Draft) list(e entry) ([]fs.DirEntry, error) {
	if !e.exists() {
		return nil, syscall.ENOENT
	}
	if !e.isDir() {
		return nil, syscall.ENOTDIR
	}
	if d.w.virtual(e.key) {
		return d.listFolders(), nil
	}
	var own []fs.DirEntry
	var err error
	if d.written && !d.inScratch(e.key) {
		if own, err = readDirIfAny(d.own(e.key)); err != nil {
			return nil, err
		}
	}
	below, err := readDirIfAny(d.w.abs(e.key))
	if err != nil {
		return nil, err
	}
	merged := make([]fs.DirEntry, 0, len(own)+len(below))
	for i, child := range slices.Concat(own, below) {
		key := join(e.key, child.Name())
		if (i < len(own) || !d.marks[key].gone) && !d.hidden(key) && !d.w.virtual(key) {
			merged = append(merged, listed{child, d, key})
		}
	}
	slices.SortStableFunc(merged, byName)
	return slices.CompactFunc(merged, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}

func readDirIfAny(name string) ([]fs.DirEntry, error) {
	entries, err := nolink.ReadDir(name)
	if nolink.Missing(err) {
		return nil, nil
	}
	return entries, err
}

// tree returns an entry and all that the task sees below it, folders first.
func (d *Draft) tree(top entry) ([]entry, error) {
	all := []entry{top}
	for i := 0; i < len(all); i++ {
		if !all[i].isDir() {
			continue
		}
		children, err := d.list(all[i])
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			e, err := d.look(path.Join(all[i].key, child.Name()))
			if err != nil {
				return nil, err
			}
			if e.exists() {
				all = append(all, e)
			}
		}
	}
	return all, nil
}

// walkOwn visits what the task's own folder holds below a key, hidden or not.
func (d *Draft) walkOwn(key string, visit func(key string, e fs.DirEntry) error) error {
	entries, err := readDirIfAny(d.own(key))
	for _, e := range entries {
		child := path.Join(key, e.Name())
		if err = visit(child, e); err == nil && e.IsDir() {
			err = d.walkOwn(child, visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
		err = nil
	}
	return err
}

// listed is a folder's entry whose details come from the view.
type listed struct {
	fs.DirEntry
	d   *Draft
	key string
}

func (l listed) Info() (fs.FileInfo, error) {
	l.d.mu.Lock()
	defer l.d.mu.Unlock()
	e, err := l.d.look(l.key)
	if err == nil && !e.exists() {
		err = syscall.ENOENT
	}
	return e.info, failed("stat", l.key, err)
}

type renamed struct {
	fs.FileInfo
	name string
}

func (r renamed) Name() string { return r.name }
