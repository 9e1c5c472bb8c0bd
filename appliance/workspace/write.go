package workspace

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

const exclusive = os.O_CREATE | os.O_EXCL

// prepare readies the place for the task's own version of an entry.
func (d *Draft) prepare(e entry) error {
	if e.hidden {
		return syscall.EACCES
	}
	if err := d.mayChange(e.key); err != nil {
		return err
	}
	if err := d.ownFolder(path.Dir(e.key)); err != nil {
		return err
	}
	return d.touch(e.key)
}

// mayChange refuses now what would otherwise make the whole apply fail: a
// change in a real folder that cannot be written.
func (d *Draft) mayChange(key string) error {
	if err := d.w.mayWrite(key); err != nil {
		return err
	}
	folder := path.Dir(key)
	err := unix.Access(d.w.abs(folder), unix.W_OK)
	if (errors.Is(err, syscall.EACCES) || errors.Is(err, syscall.EROFS)) && d.w.isFolder(folder) {
		return err
	}
	return nil
}

// reserve is prepare for a version of some size, which it counts.
func (d *Draft) reserve(e entry, size int64) error {
	if err := d.afford(growth(e, size)); err != nil {
		return err
	}
	if err := d.prepare(e); err != nil {
		return err
	}
	d.usage.bytes += growth(e, size)
	return nil
}

func (d *Draft) create(e entry, build func(at string) error) error {
	if e.exists() {
		return syscall.EEXIST
	}
	if err := d.reserve(e, 0); err != nil {
		return err
	}
	return build(d.own(e.key))
}

// ownFolder makes sure that the task has its own folder at a key.
func (d *Draft) ownFolder(key string) error {
	if err := d.begin(); err != nil {
		return err
	}
	if info, err := nolink.Lstat(d.own(key)); err == nil && info.IsDir() {
		return nil
	}
	if key == scratchParent || key == d.scratch {
		// No draft adds the real tmp, so that no undo takes it from other tasks.
		if err := nolink.Mkdir(d.w.abs(scratchParent), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if key == d.scratch {
		return nolink.Mkdir(d.own(key), 0o700)
	}
	if err := d.ownFolder(path.Dir(key)); err != nil {
		return err
	}
	e, err := d.look(key)
	switch {
	case err != nil:
		return err
	case !e.exists():
		return d.create(e, func(at string) error { return nolink.Mkdir(at, 0o777) })
	case !e.isDir():
		return syscall.ENOTDIR
	}
	if err := d.touch(key); err != nil {
		return err
	}
	d.usage.bytes += entryCost
	return content.Version{Mode: fs.ModeDir | usable(e.info.Mode())}.Make(d.own(key))
}

// copyUp gives the task its own copy of an entry, without a folder's entries.
func (d *Draft) copyUp(e entry) error {
	switch err := d.w.mayWrite(e.key); {
	case !e.exists():
		return syscall.ENOENT
	case err != nil:
		return err
	case e.isSpecial():
		return errSpecial
	case e.owned:
		return nil
	case e.isDir():
		return d.ownFolder(e.key)
	}
	if err := d.reserve(e, sizeOf(e.info)); err != nil {
		return err
	}
	temporary := d.temporary()
	defer os.Remove(temporary)
	m := d.marks[e.key]
	var err error
	if m.copied, err = content.Copy(e.at, temporary); err != nil {
		return err
	}
	if mode := m.copied.Mode; mode&(fs.ModeSetuid|fs.ModeSetgid) != 0 { // never for what a task can rewrite
		m.copied.Mode = mode.Perm()
		err = nolink.Chmod(temporary, mode.Perm())
	}
	if err := errors.Join(err, d.setMark(e.key, m)); err != nil {
		return err
	}
	return nolink.Rename(temporary, d.own(e.key))
}

func (d *Draft) temporary() string { return path.Join(d.dir, workFolder, rand.Text()) }

// openOwn opens the task's own version of a file.
func (d *Draft) openOwn(e entry, flag int, perm fs.FileMode) (*os.File, error) {
	flag &= syscall.O_ACCMODE | os.O_APPEND | os.O_TRUNC | exclusive
	err := d.w.mayWrite(e.key)
	switch {
	case e.exists() && flag&exclusive == exclusive:
		return nil, syscall.EEXIST
	case err != nil:
		return nil, err
	case !e.exists() && flag&os.O_CREATE != 0:
		err = d.reserve(e, 0)
	case !e.isFile():
		return nil, needFile(e)
	case flag&os.O_TRUNC != 0 && !e.owned:
		err = d.startEmpty(e)
	case flag&os.O_TRUNC != 0:
		d.usage.bytes -= sizeOf(e.info)
	default:
		err = d.copyUp(e)
	}
	if err != nil {
		return nil, err
	}
	return nolink.OpenFile(d.own(e.key), flag, usable(perm))
}

// usable returns the permissions that the task's own file or folder gets when
// it asks for a mode: the review must be able to read it, and undo to empty it.
func usable(mode fs.FileMode) fs.FileMode {
	if mode.IsDir() {
		return mode.Perm() | 0o700
	}
	return mode.Perm() | 0o400
}

// startEmpty saves copying a file that is about to be truncated.
func (d *Draft) startEmpty(e entry) error {
	if e.info.Mode()&0o200 == 0 && os.Geteuid() != 0 {
		return syscall.EACCES
	}
	if err := d.reserve(e, 0); err != nil {
		return err
	}
	temporary := d.temporary()
	if err := os.WriteFile(temporary, nil, 0o600); err != nil {
		return err
	}
	return d.install(temporary, e)
}

// install puts a finished file in an entry's place, with the entry's mode.
func (d *Draft) install(temporary string, e entry) error {
	if e.exists() {
		if err := nolink.Chmod(temporary, usable(e.info.Mode())); err != nil {
			return err
		}
	}
	return move(temporary, d.own(e.key))
}

// writeFile reads r without the lock, since r may be a slow download.
func (d *Draft) writeFile(name string, how manner, r io.Reader) (int64, error) {
	room, err := with(d, "write", name, how, func(e entry) (int64, error) {
		if err := writable(e); err != nil {
			return 0, err
		}
		return d.roughRoom() - growth(e, 0), d.begin()
	})
	if err != nil {
		return 0, err
	}
	temporary := d.temporary()
	defer os.Remove(temporary)
	f, err := nolink.OpenFile(temporary, os.O_WRONLY|exclusive, 0o666)
	if err != nil {
		return 0, failed("write", name, err)
	}
	size, err := io.Copy(labelled{f, name}, io.LimitReader(r, room+1))
	if err := errors.Join(err, failed("write", name, f.Close())); err != nil {
		return 0, err
	}
	return with(d, "write", name, how, func(e entry) (int64, error) {
		if size > room {
			return 0, d.overQuota()
		}
		if err := writable(e); err != nil {
			return 0, err
		}
		if err := d.reserve(e, size); err != nil {
			return 0, err
		}
		return size, d.install(temporary, e)
	})
}

func writable(e entry) error {
	switch {
	case e.hidden:
		return syscall.EACCES
	case e.exists():
		return needFile(e)
	}
	return nil
}

// labelled names a file's errors as the caller knows it, and leaves those of
// the reader that feeds it as they are.
type labelled struct {
	f    *os.File
	name string
}

func (l labelled) Write(data []byte) (int, error) {
	n, err := l.f.Write(data)
	return n, failed("write", l.name, err)
}
