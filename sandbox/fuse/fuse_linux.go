// Package fuse mounts a file system that another process serves.
package fuse

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Open returns a device for Mount. Its reads block, as its server expects.
func Open() (*os.File, error) {
	fd, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EACCES) {
		return nil, fmt.Errorf("/dev/fuse: %w; `sudo chmod 666 /dev/fuse` gives it its usual mode", err)
	}
	if err != nil {
		return nil, fmt.Errorf("/dev/fuse: %w", err)
	}
	return os.NewFile(uintptr(fd), "fuse"), nil
}

// Mount mounts a device in the calling thread's namespace.
func Mount(device *os.File, folder string) error {
	options := fmt.Sprintf("fd=%d,rootmode=40000,user_id=%d,group_id=%d,allow_other,default_permissions", device.Fd(), os.Getuid(), os.Getgid())
	return unix.Mount("draft", folder, "fuse.factotum", unix.MS_NOSUID|unix.MS_NODEV, options)
}
