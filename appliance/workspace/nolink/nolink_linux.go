package nolink

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

const omitTime = unix.UTIME_OMIT

func openWithoutLinks(name string, flag int, perm uint32) (int, error) {
	how := unix.OpenHow{Flags: uint64(flag), Mode: uint64(perm), Resolve: unix.RESOLVE_NO_SYMLINKS}
	return unix.Openat2(unix.AT_FDCWD, name, &how)
}

// Lstat describes a path, whose last part may be a link.
func Lstat(name string) (fs.FileInfo, error) {
	f, err := openAny(name, unix.O_PATH|unix.O_NOFOLLOW)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Stat()
}
