package wasm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/wasm/wire"
)

var (
	errGone     = errors.New("the worker is gone")
	errNotTaken = errors.New("the sandbox's process ended before it took the program")
	errDiskFull = errors.New("the program was stopped because the disk is full")
	errEntries  = fmt.Errorf("the program was stopped for making more than %d files and folders", maxEntries)
)

func check(job sandbox.Job) error {
	hasNUL := func(s string) bool { return strings.Contains(s, "\x00") }
	switch {
	case !slices.Contains([]sandbox.Language{sandbox.Python, sandbox.JavaScript, sandbox.WASI}, job.Language):
		return fmt.Errorf("the WebAssembly sandbox cannot run %q", job.Language)
	case len(job.Program) > sandbox.MaxProgram:
		return fmt.Errorf("the program is larger than the limit of %s", mib(sandbox.MaxProgram))
	case hasNUL(job.Name) || slices.ContainsFunc(job.Args, hasNUL):
		return errors.New("a program's name and arguments cannot hold a NUL character")
	}
	return nil
}

func timeError(limits sandbox.Limits) error {
	return fmt.Errorf("the program was stopped at the time limit of %g s (Limits.RunSeconds)", limits.Time.Seconds())
}

func outputError(limits sandbox.Limits) error {
	return fmt.Errorf("the program was stopped at the output limit of %s (Limits.RunOutputMiB)", mib(limits.Output))
}

func faultError(limits sandbox.Limits, fault wire.Fault, detail string) error {
	switch fault {
	case wire.OutOfMemory:
		return fmt.Errorf("the program was stopped at the memory limit of %s (Limits.RunMemoryMiB)", mib(limits.Memory))
	case wire.OutOfStack:
		return errors.New("the program was stopped at the stack limit: its recursion is too deep")
	case wire.OutOfRoom:
		return fmt.Errorf("the program was stopped at the disk limit: the task's files had room for %s more (Limits.DraftMiB)", mib(limits.Disk))
	case wire.DiskFull:
		return errDiskFull
	case wire.Invalid:
		return fmt.Errorf("the program is not a WASI (preview 1) command: %.300q", detail)
	default:
		return fmt.Errorf("the program crashed: %.300q", detail)
	}
}

var outOfMemory = regexp.MustCompile("out of memory|cannot allocate memory|failed to allocate")

// diedError explains a worker that ended without a word. Go's own heap runs
// out when a module's tables or code, rather than its memory, are too large.
func diedError(limits sandbox.Limits, death error) error {
	if death == nil {
		return errors.New("the sandbox's process ended unexpectedly")
	}
	if outOfMemory.MatchString(death.Error()) {
		return faultError(limits, wire.OutOfMemory, "")
	}
	return fmt.Errorf("the sandbox's process ended unexpectedly: %.500s", death.Error())
}

func mib(bytes int64) string { return fmt.Sprintf("%.6g MiB", float64(bytes)/(1<<20)) }
