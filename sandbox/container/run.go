package container

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/factotum/factotum/runtimes/helper"
	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/link"
	"github.com/factotum/factotum/sandbox/stdio"
)

// Run runs a shell script or Python. It uses none of the job's Files, Scratch
// and Call: the container has the task's own.
func (c *Container) Run(ctx context.Context, job sandbox.Job) (int, error) {
	start, err := startOf(job)
	if err != nil {
		return 0, err
	}
	return stdio.Run(ctx, job, func(ctx context.Context, files stdio.Files) (int, error) {
		command, err := c.helper.Open(start, files[:]...)
		if err != nil {
			return 0, c.cause()
		}
		defer command.Close()
		defer context.AfterFunc(ctx, func() { command.Close() })()
		var exit helper.Exit
		stray, err := command.Receive(&exit)
		link.Close(stray)
		if err != nil && ctx.Err() == nil {
			return 0, c.cause()
		}
		return exit.Status, errors.Join(err, c.explain(exit))
	})
}

// cause says why the helper no longer answers.
func (c *Container) cause() error {
	_ = c.helper.CloseWrite() // so that it ends, if it has not
	<-c.life.Done()
	return context.Cause(c.life)
}

func startOf(job sandbox.Job) (helper.Start, error) {
	start := helper.Start{Dir: path.Join("/workspace", job.Dir), Terminal: job.Terminal}
	switch job.Language {
	case sandbox.Shell:
		start.Programs, start.Args = []string{"bash", "sh"}, []string{"-c", string(job.Program), job.Name}
	case sandbox.Python:
		start.Programs, start.Args = []string{"python3"}, []string{helper.Folder + "/factotum_run.py", string(job.Program), job.Name}
	default:
		return start, fmt.Errorf("a container cannot run %s", job.Language)
	}
	start.Args = append(start.Args, job.Args...)
	return start, nil
}
