package confine

import (
	"fmt"
	"os"
	"runtime"
	"slices"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// allowed are the system calls that Go and the C library need in order to
// compute and to use descriptors that are already open. None takes a path.
var allowed = []string{
	"read", "readv", "pread64", "write", "writev", "pwrite64", "lseek", "close",
	"fstat", "ftruncate", "fsync", "fdatasync", "fcntl", "dup", "pipe2", "eventfd2", "memfd_create",
	"recvmsg", "recvfrom", "sendmsg", "shutdown", "getsockname", "getpeername", "getsockopt",
	"epoll_create1", "epoll_ctl", "epoll_pwait", "epoll_pwait2", "epoll_wait", "poll", "ppoll",
	"mmap", "munmap", "mremap", "mprotect", "madvise", "mincore", "brk", "membarrier",
	"clone", "futex", "set_robust_list", "rseq", "sched_yield", "sched_getaffinity", "exit", "exit_group",
	"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "tgkill", "restart_syscall",
	"clock_gettime", "clock_getres", "gettimeofday", "nanosleep", "clock_nanosleep",
	"getpid", "getppid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getrandom", "getrusage", "uname",
}

// Self takes from every thread of this process, for good, the power to open or
// change files, make sockets, start programs, and signal or inspect other
// processes. Open descriptors keep working. What the kernel lacks is skipped,
// as Describe reports.
func Self() error {
	if err := landlock.V9.BestEffort().Restrict(); err != nil {
		return fmt.Errorf("giving up file access: %w", err)
	}
	if !seccomp.Supported() {
		return nil
	}
	// The filter is loaded on the thread that has just given up new privileges.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	info, err := arch.GetInfo("")
	if err != nil {
		return err
	}
	for _, policy := range []seccomp.Policy{arguments(), calls(info)} {
		filter := seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy}
		if err := seccomp.LoadFilter(filter); err != nil {
			return fmt.Errorf("giving up system calls: %w", err)
		}
	}
	return nil
}

func calls(info *arch.Info) seccomp.Policy {
	names := slices.DeleteFunc(slices.Clone(allowed), func(name string) bool {
		_, exists := info.SyscallNames[name]
		return !exists
	})
	return seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{
		{Action: seccomp.ActionAllow, Names: names},
		// A filter cannot read clone3's flags. This answer makes the C library use clone.
		{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
	}}
}

// arguments narrows three of the allowed calls: clone to threads, fcntl to
// flags and copies (its other commands can signal), and tgkill to this process.
//
// After a condition fails, the library compares the next rule's call number
// with the argument that it last loaded. So these are refusals in a filter of
// their own, where that can allow nothing, and the arbitrary pid comes last.
func arguments() seccomp.Policy {
	return seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{{
		Action: seccomp.ActionErrno,
		NamesWithCondtions: []seccomp.NameWithConditions{
			{Name: "clone", Conditions: []seccomp.Condition{
				{Argument: 0, Operation: seccomp.BitsNotSet, Value: unix.CLONE_THREAD},
			}},
			{Name: "fcntl", Conditions: []seccomp.Condition{
				{Argument: 1, Operation: seccomp.GreaterThan, Value: unix.F_SETFL},
				{Argument: 1, Operation: seccomp.NotEqual, Value: unix.F_DUPFD_CLOEXEC},
			}},
			{Name: "tgkill", Conditions: []seccomp.Condition{
				{Argument: 0, Operation: seccomp.NotEqual, Value: uint64(os.Getpid())},
			}},
		},
	}}}
}

// Describe says what Self enforces on this system, and whether that is all it can.
func Describe() (detail string, complete bool) {
	abi, err := ll.LandlockGetABIVersion()
	switch hasLandlock, hasSeccomp := err == nil, seccomp.Supported(); {
	case hasLandlock && hasSeccomp:
		return fmt.Sprintf("Landlock (version %d) and seccomp", abi), true
	case hasSeccomp:
		return "seccomp alone: this kernel has no Landlock", false
	case hasLandlock:
		return fmt.Sprintf("Landlock (version %d) alone: this kernel has no seccomp", abi), false
	default:
		return "none: this kernel has neither Landlock nor seccomp", false
	}
}
