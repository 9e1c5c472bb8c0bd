package wasm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/factotum/factotum/runtimes"
	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/confine"
	"github.com/factotum/factotum/sandbox/wasm/wire"
	"github.com/factotum/factotum/sandbox/wasm/worker"
)

// Worker is the body of the hidden command "factotum worker", given the
// arguments that follow that word.
func Worker(args []string) error { return worker.Main(args) }

// Prepare installs, compiles and snapshots the interpreters, unless the cache
// has them. Run does the same when it must, before its time limit starts.
func (p *Pool) Prepare(ctx context.Context) error {
	for _, language := range []sandbox.Language{sandbox.JavaScript, sandbox.Python} {
		if err := p.prepare(ctx, p.setup(language)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pool) setup(language sandbox.Language) worker.Setup {
	cache, _ := filepath.Abs(filepath.Join(p.options.CacheDir, "wasm")) // a worker starts in /
	return worker.Setup{
		Language: language,
		Compiled: cache,
		Snapshot: filepath.Join(cache, fmt.Sprintf("%s-%d-%s", language, worker.Format, runtimes.Version())),
	}
}

// prepare has a worker make the snapshot, which keeps the compiler's memory
// and code that cannot be interrupted out of the broker.
func (p *Pool) prepare(ctx context.Context, setup worker.Setup) error {
	return runtimes.Once(ctx, setup.Snapshot, func(staging string) (err error) {
		setup.Snapshot = staging
		setup.Packages, err = runtimes.Install(ctx, filepath.Dir(setup.Compiled), p.options.Progress)
		if err != nil {
			return err
		}
		if p.options.Progress != nil {
			p.options.Progress(fmt.Sprintf("Compiling the %s sandbox (once)", setup.Language))
		}
		w, err := startProcess(ctx, setup)
		if err == nil {
			w.close()
		}
		return err
	})
}

func (p *Pool) launch(language sandbox.Language) (*process, error) {
	setup := p.setup(language)
	if language != sandbox.WASI {
		if err := p.prepare(p.ctx, setup); err != nil {
			return nil, err
		}
	}
	w, err := startProcess(p.ctx, setup)
	if err == nil {
		p.alive.Go(func() { _ = w.Wait() })
	}
	return w, err
}

// process is a worker as the broker sees it.
type process struct {
	*confine.Child
	language sandbox.Language
	in       *wire.Reader
	expiry   *time.Timer // runs while it is idle
	unwatch  func() bool
}

// startProcess returns a worker that is ready, and that dies when ctx ends.
func startProcess(ctx context.Context, setup worker.Setup) (*process, error) {
	child, err := confine.Start("worker", string(setup.Language))
	if err != nil {
		return nil, err
	}
	w := &process{
		Child: child, language: setup.Language,
		in: wire.NewReader(child.Conn, wire.MaxRequest), unwatch: context.AfterFunc(ctx, child.Kill),
	}
	if _, err = child.Conn.Write(wire.Frame(setup)); err == nil {
		err = w.in.Read(new(wire.Request))
	}
	if err != nil {
		w.close()
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("the sandbox did not start: %w", cmp.Or(w.Wait(), err)))
	}
	return w, nil
}

// run returns once the program can do nothing more.
func (w *process) run(ctx context.Context, job sandbox.Job) (exitCode int, reusable bool, err error) {
	spare := context.AfterFunc(ctx, w.Kill)
	exitCode, err = (&session{process: w, job: job}).run(ctx)
	if spare() && err == nil && w.language != sandbox.WASI {
		return exitCode, true, nil
	}
	w.Kill()
	death := w.Wait()
	switch {
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, errGone):
		err = diedError(job.Limits, death)
	}
	return exitCode, false, err
}

func (w *process) close() {
	w.unwatch()
	w.Kill()
	w.Conn.Close()
}
