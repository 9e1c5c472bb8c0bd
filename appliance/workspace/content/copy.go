package content

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Copy makes a new path like another, with its mode and a file's time, but
// without a folder's entries. It returns the version that it copied.
func Copy(from, to string) (Version, error) {
	info, err := nolink.Lstat(from)
	if err != nil {
		return Version{}, err
	}
	if info.Mode().IsRegular() {
		return copyFile(from, to, info)
	}
	v, err := Of(from)
	if err != nil {
		return v, err
	}
	return v, v.Make(to)
}

// Make creates a link or an empty folder of this version.
func (v Version) Make(name string) error {
	if v.IsLink() {
		return nolink.Symlink(v.Sum, name)
	}
	if !v.IsDir() {
		return fs.ErrInvalid
	}
	if err := nolink.Mkdir(name, 0o700); err != nil {
		return err
	}
	return nolink.Chmod(name, v.Mode)
}

func copyFile(from, to string, info fs.FileInfo) (Version, error) {
	source, err := nolink.OpenFile(from, os.O_RDONLY, 0)
	if err != nil {
		return Version{}, err
	}
	defer source.Close()
	target, err := nolink.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return Version{}, err
	}
	v, err := digest(target, source, info)
	if err := errors.Join(err, target.Chmod(v.Mode), target.Close()); err != nil {
		return v, err
	}
	return v, nolink.Chtimes(to, time.Time{}, info.ModTime())
}
