// Package wasm runs Python, JavaScript and WASI modules in confined worker
// processes. This package is the broker's side, which trusts no worker.
package wasm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/factotum/factotum/sandbox"
)

const (
	maxWorkers = 128
	idleTime   = 2 * time.Minute
)

var errClosed = errors.New("the sandbox has been shut down")

// Options configure a Pool.
type Options struct {
	// CacheDir holds the interpreters, their compiled code and their snapshots.
	CacheDir string
	// Progress, unless nil, is told of slow work that is done only once.
	Progress func(string)
}

// Pool is a sandbox.Sandbox that gives each run a worker to itself.
type Pool struct {
	options    Options
	maxWorkers int
	idleTime   time.Duration

	ctx    context.Context // ends with Close, and every worker with it
	cancel context.CancelCauseFunc
	alive  sync.WaitGroup

	mu       sync.Mutex
	workers  int        // starting, idle or busy
	idle     []*process // the longest idle first
	starting map[sandbox.Language]int
	changed  chan struct{} // closed and replaced when a waiting run should look again
}

// New returns a pool with no workers yet.
func New(options Options) *Pool {
	ctx, cancel := context.WithCancelCause(context.Background())
	return &Pool{
		options: options, maxWorkers: maxWorkers, idleTime: idleTime, ctx: ctx, cancel: cancel,
		starting: map[sandbox.Language]int{}, changed: make(chan struct{}),
	}
}

// Close ends every worker, and with them the runs in progress.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel(errClosed)
	for len(p.idle) > 0 {
		p.evict(0)
	}
	p.mu.Unlock()
	p.alive.Wait()
}

// Run implements sandbox.Sandbox.
func (p *Pool) Run(ctx context.Context, job sandbox.Job) (exitCode int, err error) {
	if err := check(job); err != nil {
		return 0, err
	}
	for retried := false; ; retried = true {
		w, err := p.acquire(ctx, job.Language)
		if err != nil {
			return 0, err
		}
		exitCode, reusable, err := w.run(ctx, job)
		p.release(w, reusable)
		switch {
		case err != nil && p.ctx.Err() != nil:
			return 0, errClosed
		case retried || !errors.Is(err, errNotTaken):
			return exitCode, err
		}
	}
}

// acquire takes the first worker to become free, which need not be the one that
// it starts. With few starting at a time, a burst of short runs shares a few
// workers, while runs that spin or wait soon have one each.
func (p *Pool) acquire(ctx context.Context, language sandbox.Language) (*process, error) {
	var started <-chan error
	for ctx.Err() == nil && p.ctx.Err() == nil {
		p.mu.Lock()
		w, changed := p.take(language), p.changed
		if w == nil && started == nil && p.starting[language] < runtime.NumCPU() {
			started = p.start(language)
		}
		p.mu.Unlock()
		if w != nil {
			return w, nil
		}
		select {
		case err := <-started:
			if started = nil; err != nil {
				return nil, err
			}
		case <-changed:
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, errClosed
}

// take prefers the worker used last, so that spare ones stay idle and stop.
func (p *Pool) take(language sandbox.Language) *process {
	for i, w := range slices.Backward(p.idle) {
		if w.language == language {
			p.idle = slices.Delete(p.idle, i, i+1)
			w.expiry.Stop()
			return w
		}
	}
	return nil
}

// start adds a worker in the background. It returns nil if the caller should
// wait for one that is already starting. The caller holds the lock.
func (p *Pool) start(language sandbox.Language) <-chan error {
	result := make(chan error, 1)
	if p.workers >= p.maxWorkers && len(p.idle) > 0 {
		p.evict(0)
	}
	switch {
	case p.ctx.Err() != nil:
		result <- errClosed
	case p.workers >= p.maxWorkers && p.starting[language] > 0:
		return nil
	case p.workers >= p.maxWorkers:
		result <- fmt.Errorf("%d programs are already running, which is the most at one time", p.maxWorkers)
	default:
		p.workers++
		p.starting[language]++
		p.alive.Go(func() { result <- p.add(language) })
	}
	return result
}

func (p *Pool) add(language sandbox.Language) error {
	w, err := p.launch(language)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.starting[language]--
	p.put(w, err == nil)
	return err
}

func (p *Pool) release(w *process, reusable bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.put(w, reusable)
}

// put makes a worker idle or gives up its place. The caller holds the lock.
func (p *Pool) put(w *process, usable bool) {
	close(p.changed)
	p.changed = make(chan struct{})
	if !usable || p.ctx.Err() != nil {
		p.drop(w)
		return
	}
	p.idle = append(p.idle, w)
	w.expiry = time.AfterFunc(p.idleTime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if i := slices.Index(p.idle, w); i >= 0 {
			p.evict(i)
		}
	})
}

func (p *Pool) evict(i int) {
	w := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	w.expiry.Stop()
	p.drop(w)
}

func (p *Pool) drop(w *process) {
	p.workers--
	if w != nil {
		w.close()
	}
}
