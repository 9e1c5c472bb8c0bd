package terminal

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// keyboard is a terminal's input, shared between a running program and the
// owner's answers. While it is locked, the program gets nothing.
type keyboard struct{ sync.Mutex }

func (k *keyboard) Read(p []byte) (int, error) {
	for {
		typed(time.Minute)
		k.Lock()
		if typed(0) {
			defer k.Unlock()
			return os.Stdin.Read(p)
		}
		k.Unlock()
	}
}

// typed reports whether a line is there to be read, after waiting for one.
func typed(wait time.Duration) bool {
	var stdin unix.FdSet
	stdin.Set(unix.Stdin)
	ready, err := unix.Select(unix.Stdin+1, &stdin, nil, nil, new(unix.NsecToTimeval(wait.Nanoseconds())))
	return err == nil && ready > 0
}

// dropTyped discards the lines that wait at the keyboard, and reports whether
// there were any. They cannot be an answer to what the owner has yet to see.
func dropTyped() (dropped bool) {
	for line := make([]byte, maxLine); typed(0); dropped = true {
		if _, err := os.Stdin.Read(line); err != nil {
			break
		}
	}
	return dropped
}
