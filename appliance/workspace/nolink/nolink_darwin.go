package nolink

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

const omitTime = -2 // UTIME_OMIT

func openWithoutLinks(name string, flag int, perm uint32) (int, error) {
	return unix.Open(name, flag|unix.O_NOFOLLOW_ANY, perm)
}

// Lstat describes a path, whose last part may be a link.
func Lstat(name string) (info fs.FileInfo, err error) {
	if name == "/" {
		return os.Lstat(name)
	}
	err = in(name, func(dir *os.Root, base string) error {
		info, err = dir.Lstat(base)
		return err
	})
	return info, err
}
