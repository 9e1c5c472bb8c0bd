package stdio

import (
	"os"

	"golang.org/x/sys/unix"
)

// unread returns how many bytes wait in a pipe.
func unread(pipe *os.File) (n int64) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			count, _ := unix.IoctlGetInt(int(fd), fionread)
			n = int64(count)
		})
	}
	return n
}
