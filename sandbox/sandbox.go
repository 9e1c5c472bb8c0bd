// Package sandbox says what every place that runs generated code has in common.
// A sandbox knows nothing of policy or keys: all that code can reach is in its Job.
package sandbox

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"time"
)

// Sandbox runs code in isolation.
type Sandbox interface {
	// Run returns the program's exit status. It returns an error instead if
	// the program could not start, passed a limit, or ctx ended. Once it
	// returns, the program touches neither Files nor the writers again.
	Run(ctx context.Context, job Job) (exitCode int, err error)
}

// Language is the kind of program in a job.
type Language string

// The languages.
const (
	Python     Language = "python"
	JavaScript Language = "javascript"
	WASI       Language = "wasm"
	Shell      Language = "shell"
)

// MaxProgram is the size in bytes of the largest program.
const MaxProgram = 256 << 20

// Job is one run of a program.
type Job struct {
	Language Language
	Program  []byte // source text, or a WASI module
	Name     string // of the script, for tracebacks
	Args     []string
	Stdin    io.Reader // read only when the program reads; nil for none
	Stdout   io.Writer
	Stderr   io.Writer

	// Dir is the folder in which a native program starts, relative to the workspace.
	Dir string
	// Terminal gives a native program a terminal, whose output goes to Stdout.
	Terminal bool
	// Waited returns how long the task has waited for the owner so far. That
	// time does not count against a native program's Limits.Time.
	Waited func() time.Duration

	// Files is what the program sees as /workspace, its working directory.
	Files Files
	// Scratch is the folder within Files that the program also sees as /tmp.
	Scratch string
	// Call uses a tool for the program. Time spent in it does not count
	// against Limits.Time.
	Call func(ctx context.Context, tool string, args json.RawMessage) (json.RawMessage, error)

	Limits Limits
}

// Limits bound one run. For a native program, a Time or Output of 0 is no limit.
type Limits struct {
	Time   time.Duration
	Memory int64 // bytes
	Output int64 // bytes of stdout and stderr together
	Disk   int64 // bytes by which files may grow
}

// Files is a tree that no name or link leads out of. Names are slash-separated
// and relative, with "." for the root. Errors wrap a syscall.Errno.
type Files interface {
	// OpenFile opens a regular file. For a folder it fails with EISDIR.
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	Readlink(name string) (string, error)
	Mkdir(name string, perm fs.FileMode) error
	// Remove deletes a file, a link or an empty folder.
	Remove(name string) error
	Rename(from, to string) error
	Symlink(target, name string) error
	Chtimes(name string, atime, mtime time.Time) error
}
