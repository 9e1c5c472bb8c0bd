package terminal

import (
	"os"
	"os/signal"
	"syscall"
)

// endings are the signals that end a program. Under nohup, a hang-up is none.
func endings() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
