// Package stdio connects a native program to its job's streams, and holds it to
// the job's limits on time and output.
package stdio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/factotum/factotum/sandbox"
)

// MaxScript is the size in bytes of the largest script with its arguments,
// which all reach the program as arguments.
const MaxScript = 120 << 10

// Files are a program's stdin, stdout and stderr.
type Files [3]*os.File

// Run calls run, which must close the files, and kill the program when its
// context ends. It does not wait for processes that the program leaves behind:
// what they print later is dropped.
func Run(ctx context.Context, job sandbox.Job, run func(context.Context, Files) (int, error)) (int, error) {
	size := len(job.Program)
	for _, arg := range job.Args {
		size += len(arg) + 1
	}
	if size > MaxScript {
		return 0, fmt.Errorf("the script is over the limit of %d KiB; write it to a file, and run that", MaxScript>>10)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ours, theirs, err := pipes()
	if err != nil {
		return 0, err
	}
	defer ours[0].Close()
	if job.Stdin == nil {
		ours[0].Close()
	} else {
		go feed(ours[0], job.Stdin)
	}
	var pumps sync.WaitGroup
	var printed atomic.Int64
	pumps.Go(func() { pump(ours[1], meter{job.Stdout, &printed, job.Limits.Output, stop}) })
	pumps.Go(func() { pump(ours[2], meter{job.Stderr, &printed, job.Limits.Output, stop}) })
	if job.Limits.Time > 0 {
		go keepTime(ctx, job, stop)
	}
	status, err := run(ctx, theirs)
	_, _ = ours[1].SetReadDeadline(time.Now()), ours[2].SetReadDeadline(time.Now()) // fails only after the end of the pipe
	pumps.Wait()
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	return status, err
}

func pipes() (ours, theirs Files, err error) {
	for i := range ours {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			for _, f := range append(ours[:i:i], theirs[:i]...) {
				f.Close()
			}
			return ours, theirs, err
		}
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	return ours, theirs, nil
}

func feed(pipe *os.File, input io.Reader) {
	defer pipe.Close()
	_, _ = io.Copy(pipe, input) // the program need not read it all
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// pump copies a pipe to its end or, once a deadline says that the program has
// ended, as far as it is filled.
func pump(pipe *os.File, to io.Writer) {
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	if _, err := io.CopyBuffer(to, struct{ io.Reader }{pipe}, buffer[:]); !errors.Is(err, os.ErrDeadlineExceeded) {
		pipe.Close()
		return
	}
	_ = pipe.SetReadDeadline(time.Time{})
	_, _ = io.CopyN(to, pipe, unread(pipe))
	go func() {
		defer pipe.Close()
		_, _ = io.Copy(io.Discard, pipe)
	}()
}

type meter struct {
	to    io.Writer
	total *atomic.Int64
	limit int64
	stop  context.CancelCauseFunc
}

func (m meter) Write(p []byte) (int, error) {
	if m.limit > 0 && m.total.Add(int64(len(p))) > m.limit {
		err := fmt.Errorf("it printed more than %d MiB (Limits.RunOutputMiB)", m.limit>>20)
		m.stop(err)
		return 0, err
	}
	return m.to.Write(p)
}

// keepTime stops a program whose time is up, not counting waits for the owner.
func keepTime(ctx context.Context, job sandbox.Job, stop context.CancelCauseFunc) {
	waited := job.Waited
	if waited == nil {
		waited = func() time.Duration { return 0 }
	}
	began, before := time.Now(), waited()
	for left := job.Limits.Time; left > 0; left = job.Limits.Time - time.Since(began) + waited() - before {
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(left, 100*time.Millisecond)):
		}
	}
	stop(fmt.Errorf("it ran for more than %v (Limits.CommandSeconds)", job.Limits.Time))
}
