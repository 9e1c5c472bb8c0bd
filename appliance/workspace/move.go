package workspace

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/swap"
)

func (d *Draft) movable(e entry) error {
	switch {
	case !e.exists():
		return syscall.ENOENT
	case d.fixed(e.key) || d.w.isGranted(e.key):
		return errFixed
	case e.isSpecial():
		return errSpecial
	}
	return d.w.mayWrite(e.key)
}

func (d *Draft) needEmpty(e entry) error {
	if !e.isDir() {
		return nil
	}
	entries, err := d.list(e)
	if len(entries) > 0 {
		return syscall.ENOTEMPTY
	}
	return err
}

func (d *Draft) remove(e entry) error {
	if err := d.movable(e); err != nil {
		return err
	}
	if err := d.needEmpty(e); err != nil {
		return err
	}
	return d.drop(e)
}

func (d *Draft) removeAll(top entry) error {
	if err := d.movable(top); err != nil {
		return err
	}
	all, err := d.tree(top)
	if err != nil {
		return err
	}
	for _, e := range slices.Backward(slices.DeleteFunc(all, entry.isSpecial)) {
		if err := d.drop(e); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) drop(e entry) error {
	if err := d.mayChange(e.key); err != nil {
		return err
	}
	if err := d.begin(); err != nil {
		return err
	}
	if err := d.bury(e.key); err != nil || !e.owned {
		return err
	}
	d.usage.bytes -= cost(e)
	return nolink.Remove(e.at)
}

// rename copies up all that moves, and marks it. None of that shows in the view
// until the one real rename at the end, so a crash never leaves half a move.
func (d *Draft) rename(from, to entry) error {
	if err := d.movable(from); err != nil || from.key == to.key {
		return err
	}
	if from.owned && to.owned && os.SameFile(from.info, to.info) {
		return nil // two names of one file
	}
	if err := d.replaceable(from, to); err != nil {
		return err
	}
	moving, err := d.tree(from)
	if err != nil {
		return err
	}
	moving = slices.DeleteFunc(moving, entry.isSpecial)
	target := func(key string) string { return to.key + key[len(from.key):] }
	if err := d.mayMove(moving, target); err != nil {
		return err
	}
	if err := d.mayChange(from.key); err != nil {
		return err
	}
	if err := d.prepare(to); err != nil {
		return err
	}
	for _, e := range moving {
		if err := d.copyUp(e); err != nil {
			return err
		}
		if err := errors.Join(d.bury(e.key), d.touch(target(e.key))); err != nil {
			return err
		}
	}
	if to.isDir() {
		if err := errors.Join(d.copyUp(to), d.bury(to.key)); err != nil {
			return err
		}
	}
	d.usage.bytes -= cost(to)
	return move(d.own(from.key), d.own(to.key))
}

func (d *Draft) replaceable(from, to entry) error {
	switch {
	case api.Within(to.key, from.key):
		return syscall.EINVAL
	case !to.exists():
		return nil
	case api.Within(from.key, to.key):
		return syscall.ENOTEMPTY
	case to.isDir() && !from.isDir():
		return syscall.EISDIR
	case from.isDir() && !to.isDir():
		return syscall.ENOTDIR
	}
	if err := d.movable(to); err != nil {
		return err
	}
	return d.needEmpty(to)
}

// mayMove refuses a move that would pass the quota, make a hidden path, or
// bring one to light. Hidden files of the owner's simply stay behind.
func (d *Draft) mayMove(moving []entry, target func(string) string) error {
	var size int64
	for _, e := range moving {
		if d.hidden(target(e.key)) {
			return syscall.EACCES
		}
		if len(d.own(target(e.key))) >= unix.PathMax { // nothing could review or count it
			return syscall.ENAMETOOLONG
		}
		size += growth(e, sizeOf(e.info))
	}
	if err := d.afford(size); err != nil {
		return err
	}
	return d.walkOwn(moving[0].key, func(key string, _ fs.DirEntry) error {
		if d.hidden(key) {
			return syscall.EACCES
		}
		return nil
	})
}

// move renames, or copies if the scratch and the draft lie on different file systems.
func move(from, to string) error {
	err := nolink.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	temporary := path.Join(path.Dir(to), swap.Prefix+rand.Text())
	if err = copyTree(from, temporary); err == nil {
		err = nolink.Rename(temporary, to)
	}
	if err != nil {
		return errors.Join(err, nolink.RemoveAll(temporary))
	}
	return nolink.RemoveAll(from)
}

func copyTree(from, to string) error {
	v, err := content.Copy(from, to)
	if err != nil || !v.IsDir() {
		return err
	}
	entries, err := nolink.ReadDir(from)
	for _, e := range entries {
		if err := copyTree(path.Join(from, e.Name()), path.Join(to, e.Name())); err != nil {
			return err
		}
	}
	return err
}
