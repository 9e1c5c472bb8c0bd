package workspace

import (
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// with calls do, under the draft's lock, on what a name leads to.
func with[T any](d *Draft, op, name string, how manner, do func(entry) (T, error)) (result T, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	e, err := d.resolve(name, how)
	if err == nil {
		result, err = do(e)
	}
	return result, failed(op, name, err)
}

// change is with for an operation that has no result.
func (d *Draft) change(op, name string, how manner, do func(entry) error) error {
	_, err := with(d, op, name, how, func(e entry) (any, error) { return nil, do(e) })
	return err
}

func describe(e entry) (fs.FileInfo, error) {
	if !e.exists() {
		return nil, syscall.ENOENT
	}
	return e.info, nil
}

// OpenFile opens a regular file. One that may be written is the draft's own copy.
func (d *Draft) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	how := followLast
	if flag&syscall.O_NOFOLLOW != 0 || flag&exclusive == exclusive {
		how = 0
	}
	return with(d, "open", name, how, func(e entry) (*os.File, error) {
		if flag&(os.O_WRONLY|os.O_RDWR|os.O_TRUNC) == 0 && (flag&os.O_CREATE == 0 || e.exists() && flag&os.O_EXCL == 0) {
			return d.read(e)
		}
		return d.openOwn(e, flag, perm)
	})
}

// Stat describes what a name leads to.
func (d *Draft) Stat(name string) (fs.FileInfo, error) {
	return with(d, "stat", name, followLast, describe)
}

// Lstat is Stat, but describes a link itself.
func (d *Draft) Lstat(name string) (fs.FileInfo, error) {
	return with(d, "lstat", name, 0, describe)
}

// LstatEach is a quicker Lstat for many names in one folder. It gives nil for
// those that cannot be found.
func (d *Draft) LstatEach(folder string, bases []string) []fs.FileInfo {
	infos := make([]fs.FileInfo, len(bases))
	_ = d.change("lstat", folder, 0, func(dir entry) error {
		if !dir.isDir() {
			return nil
		}
		open := nolink.Folders{}
		defer open.Close()
		for i, base := range bases {
			if base != "" && base != ".." && !strings.Contains(base, "/") {
				e, _ := d.lookBy(open.Lstat, join(dir.key, base))
				infos[i] = e.info
			}
		}
		return nil
	})
	return infos
}

// ReadDir lists a folder, sorted by name.
func (d *Draft) ReadDir(name string) ([]fs.DirEntry, error) {
	return with(d, "list", name, followLast, d.listForPrograms)
}

// Readlink returns the target of a link.
func (d *Draft) Readlink(name string) (string, error) {
	return with(d, "readlink", name, 0, func(e entry) (string, error) {
		switch {
		case !e.exists():
			return "", syscall.ENOENT
		case !e.isLink():
			return "", syscall.EINVAL
		}
		return nolink.Readlink(e.at)
	})
}

// Mkdir makes a folder.
func (d *Draft) Mkdir(name string, perm fs.FileMode) error {
	return d.change("mkdir", name, 0, func(e entry) error {
		return d.create(e, func(at string) error { return nolink.Mkdir(at, usable(fs.ModeDir|perm)) })
	})
}

// MkdirAll makes a folder and its parents, where they are missing.
func (d *Draft) MkdirAll(name string) error {
	return d.change("mkdir", name, followLast|lenient, func(e entry) error {
		if e.isDir() {
			return nil
		}
		if err := d.w.mayWrite(e.key); err != nil {
			return err
		}
		return d.ownFolder(e.key)
	})
}

// Symlink makes a link. It may point anywhere, but is followed only within the workspace.
func (d *Draft) Symlink(target, name string) error {
	return d.change("symlink", name, 0, func(e entry) error {
		return d.create(e, func(at string) error { return nolink.Symlink(target, at) })
	})
}

// Remove deletes a file, a link or an empty folder.
func (d *Draft) Remove(name string) error { return d.change("remove", name, 0, d.remove) }

// RemoveAll deletes a file, a link, or a folder with all that the task sees in it.
func (d *Draft) RemoveAll(name string) error { return d.change("remove", name, 0, d.removeAll) }

// Rename moves a file, a link or a folder, as rename(2) does.
func (d *Draft) Rename(from, to string) error {
	return d.change("rename", from, 0, func(source entry) error {
		target, err := d.resolve(to, 0)
		if err != nil {
			return err
		}
		return d.rename(source, target)
	})
}

// Chtimes sets the times of a file or folder. That alone is no change to review.
func (d *Draft) Chtimes(name string, atime, mtime time.Time) error {
	return d.change("chtimes", name, followLast, func(e entry) error {
		if err := d.copyUp(e); err != nil {
			return err
		}
		return nolink.Chtimes(d.own(e.key), atime, mtime)
	})
}

// Chmod sets the permissions of a file or folder. The owner can always read
// the one and use the other, and the folders that are always there keep theirs.
func (d *Draft) Chmod(name string, perm fs.FileMode) error {
	return d.change("chmod", name, followLast, func(e entry) error {
		if d.fixed(e.key) || e.exists() && e.info.Mode().Perm() == perm.Perm() {
			return nil
		}
		if err := d.copyUp(e); err != nil {
			return err
		}
		return nolink.Chmod(d.own(e.key), usable(e.info.Mode().Type()|perm))
	})
}

// Link gives a file a second name. Applying makes two files of them.
func (d *Draft) Link(from, to string) error {
	return d.change("link", from, 0, func(source entry) error {
		target, err := d.resolve(to, 0)
		if err != nil {
			return err
		}
		if source.exists() && !source.isFile() {
			return syscall.EPERM
		}
		if err := d.copyUp(source); err != nil {
			return err
		}
		return d.create(target, func(at string) error {
			if err := d.spend(sizeOf(source.info)); err != nil {
				return err
			}
			return nolink.Link(d.own(source.key), at)
		})
	})
}

// WriteFile replaces or makes a file and its parents, with all of r or not at all.
func (d *Draft) WriteFile(name string, r io.Reader) (int64, error) {
	return d.writeFile(name, followLast|lenient, r)
}

// read opens a file for reading, and remembers which version the task saw.
func (d *Draft) read(e entry) (*os.File, error) {
	f, err := peek(e)
	if e.isFile() && !e.owned {
		// Reading must work on a full disk too.
		_ = d.touchBy(e.key, func(name string) (content.Version, error) {
			if err != nil {
				return content.Glance(name)
			}
			return content.GlanceAt(f)
		})
	}
	return f, err
}

func peek(e entry) (*os.File, error) {
	if err := needFile(e); err != nil {
		return nil, err
	}
	return nolink.OpenFile(e.at, os.O_RDONLY, 0)
}

func needFile(e entry) error {
	switch {
	case !e.exists():
		return syscall.ENOENT
	case e.isDir():
		return syscall.EISDIR
	case e.isLink():
		return syscall.ELOOP
	case e.isSpecial():
		return errSpecial
	}
	return nil
}
