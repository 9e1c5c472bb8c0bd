// Package host runs shell scripts on the machine itself, as the owner. It is no
// isolation: it only keeps a script away from Factotum and the blacklist.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path"
	"syscall"

	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/stdio"
)

// Command is the argument with which this program puts up the walls, and then becomes a script.
const Command = "on-host"

// Walls are what a script is kept from.
type Walls struct {
	// Hidden paths are empty, and ReadOnly ones cannot be changed.
	Hidden, ReadOnly []string
	// Port, unless 0, cannot be connected to.
	Port int
	// Workspace shows the task's draft.
	Workspace string
}

// Host is a sandbox.Sandbox for shell scripts.
type Host struct {
	Walls
	// Unconfined leaves the walls out, for a system that cannot put them up.
	Unconfined bool
	// ServeDraft serves the workspace on the descriptor of a FUSE device, which it takes over.
	ServeDraft func(device int) (io.Closer, error)
}

// Run runs a script. What that leaves running goes on, but loses the workspace.
func (h Host) Run(ctx context.Context, job sandbox.Job) (int, error) {
	if job.Language != sandbox.Shell {
		return 0, fmt.Errorf("the host cannot run %s", job.Language)
	}
	return stdio.Run(ctx, job, func(ctx context.Context, files stdio.Files) (int, error) {
		cmd := exec.CommandContext(ctx, "bash", append([]string{"-c", string(job.Program), job.Name}, job.Args...)...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = files[0], files[1], files[2], environment()
		cmd.Dir, cmd.SysProcAttr = path.Join(h.Workspace, job.Dir), &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		run := h.confined
		if h.Unconfined {
			run = (*exec.Cmd).Run
		}
		err := run(cmd)
		for _, f := range files {
			f.Close()
		}
		return status(err)
	})
}

func status(err error) (int, error) {
	exit, ended := errors.AsType[*exec.ExitError](err)
	if !ended {
		return 0, err
	}
	if how := exit.Sys().(syscall.WaitStatus); how.Signaled() {
		return 128 + int(how.Signal()), nil
	}
	return exit.ExitCode(), nil
}

// environment has nothing of the broker's but where to find programs and files.
func environment() []string {
	home, _ := os.UserHomeDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "LANG=C.UTF-8", "TERM=dumb"}
	if u, err := user.Current(); err == nil {
		env = append(env, "USER="+u.Username)
	}
	return env
}
