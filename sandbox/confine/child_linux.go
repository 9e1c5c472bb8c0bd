package confine

import (
	"os"
	"syscall"
)

// executable stays valid after an upgrade has replaced or deleted the binary.
func executable() (string, error) { return "/proc/self/exe", nil }

func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// becomeChild names the process, which top would otherwise show as "exe".
func becomeChild() error {
	_ = os.WriteFile("/proc/self/comm", []byte(programName), 0)
	return nil
}
