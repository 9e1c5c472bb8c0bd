package confine

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func executable() (string, error) { return os.Executable() }

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// becomeChild watches for the parent's end, since macOS sends no signal for it.
func becomeChild() error {
	queue, err := unix.Kqueue()
	if err != nil {
		return os.NewSyscallError("kqueue", err)
	}
	events := []unix.Kevent_t{{
		Ident: uint64(os.Getppid()), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT,
	}}
	go func() {
		for {
			if _, err := unix.Kevent(queue, events, events, nil); !errors.Is(err, unix.EINTR) {
				os.Exit(1)
			}
		}
	}()
	return nil
}
