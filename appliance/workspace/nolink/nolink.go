// Package nolink acts on absolute paths, and fails if any part of one is a link.
//
// An os.Root alone is not enough for a path that has been checked: it follows
// links that stay within the root, and those may lead to a blacklisted file.
package nolink

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Missing reports whether an error means that nothing lies at a path, or that
// only a link leads there.
func Missing(err error) bool {
	return errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// OpenFile opens a regular file. Its Name is the last part of the path alone.
func OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	// O_NONBLOCK keeps a pipe that took the file's place from hanging the open.
	fd, err := open(name, flag|unix.O_NONBLOCK|unix.O_NOCTTY, perm)
	if err != nil {
		return nil, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
		err = syscall.ENOTSUP
	}
	if err == nil {
		err = unix.SetNonblock(fd, false)
	}
	if err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), path.Base(name)), nil
}

// ReadDir lists a folder, in no order.
func ReadDir(name string) ([]fs.DirEntry, error) {
	f, err := openAny(name, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}

// Sync makes a file's content or a folder's entries durable.
func Sync(name string) error {
	f, err := openAny(name, unix.O_NONBLOCK)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

// Readlink returns the target of a link.
func Readlink(name string) (target string, err error) {
	err = in(name, func(dir *os.Root, base string) error {
		target, err = dir.Readlink(base)
		return err
	})
	return target, err
}

// Mkdir makes a folder.
func Mkdir(name string, perm fs.FileMode) error {
	return at(name, func(dir int, base string) error { return unix.Mkdirat(dir, base, uint32(perm.Perm())) })
}

// Symlink makes a link.
func Symlink(target, name string) error {
	return at(name, func(dir int, base string) error { return unix.Symlinkat(target, dir, base) })
}

// Link gives a file a second name.
func Link(from, to string) error {
	return between(from, to, func(source int, old string, target int, base string) error {
		return unix.Linkat(source, old, target, base, 0)
	})
}

// Chmod sets the mode of a file or folder.
func Chmod(name string, mode fs.FileMode) error {
	f, err := openAny(name, unix.O_NONBLOCK)
	if err != nil {
		return err
	}
	return errors.Join(f.Chmod(mode), f.Close())
}

// Chtimes sets the times of a path. A zero time is left as it is.
func Chtimes(name string, atime, mtime time.Time) error {
	return at(name, func(dir int, base string) error {
		return unix.UtimesNanoAt(dir, base, []unix.Timespec{timespec(atime), timespec(mtime)}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

func timespec(t time.Time) unix.Timespec {
	if t.IsZero() {
		return unix.Timespec{Nsec: omitTime}
	}
	return unix.Timespec{Sec: t.Unix(), Nsec: int64(t.Nanosecond())}
}

// Remove deletes a file, a link or an empty folder.
func Remove(name string) error {
	return at(name, func(dir int, base string) error {
		err := unix.Unlinkat(dir, base, 0)
		if errors.Is(err, unix.EISDIR) || errors.Is(err, unix.EPERM) { // as Linux and macOS refuse a folder
			return unix.Unlinkat(dir, base, unix.AT_REMOVEDIR)
		}
		return err
	})
}

// RemoveAll deletes a path and all below it, if it exists, whatever the modes of its folders.
func RemoveAll(name string) error {
	err := in(name, (*os.Root).RemoveAll)
	if errors.Is(err, fs.ErrPermission) {
		Unlock(name)
		err = in(name, (*os.Root).RemoveAll)
	}
	if Missing(err) {
		return nil
	}
	return err
}

// Unlock makes a folder and those below it writable. What it cannot change
// fails the removal that follows.
func Unlock(name string) {
	if info, err := Lstat(name); err != nil || !info.IsDir() {
		return
	}
	_ = in(name, func(dir *os.Root, base string) error { return dir.Chmod(base, 0o700) })
	entries, _ := ReadDir(name)
	for _, e := range entries {
		if e.IsDir() {
			Unlock(path.Join(name, e.Name()))
		}
	}
}

// Rename moves a path, replacing a file or an empty folder.
func Rename(from, to string) error { return between(from, to, unix.Renameat) }

// at calls do with the folder that holds name.
func at(name string, do func(dir int, base string) error) error {
	dir, err := open(path.Dir(name), unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	return do(dir, path.Base(name))
}

func between(from, to string, do func(int, string, int, string) error) error {
	return at(from, func(source int, old string) error {
		return at(to, func(target int, base string) error { return do(source, old, target, base) })
	})
}

// in is at for what os.Root does better than one system call.
func in(name string, do func(dir *os.Root, base string) error) error {
	dir, err := openRoot(path.Dir(name))
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(dir, path.Base(name))
}

func openRoot(name string) (*os.Root, error) {
	checked, err := openAny(name, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer checked.Close()
	dir, err := os.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	want, err1 := checked.Stat()
	got, err2 := dir.Stat(".")
	if err = errors.Join(err1, err2); err == nil && !os.SameFile(want, got) {
		err = syscall.ELOOP
	}
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	return dir, nil
}

func openAny(name string, flag int) (*os.File, error) {
	fd, err := open(name, flag, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func open(name string, flag int, perm fs.FileMode) (int, error) {
	if flag&unix.O_CREAT == 0 {
		perm = 0
	}
	for {
		fd, err := openWithoutLinks(name, flag|unix.O_CLOEXEC, uint32(perm.Perm()))
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}
