// Package container runs native programs in a task's own container.
package container

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/factotum/factotum/images"
	"github.com/factotum/factotum/sandbox/container/runner"
)

// keepWarm is how long a container waits for a task after the owner was last active.
const keepWarm = 10 * time.Minute

// Options say where a pool's containers get their files.
type Options struct {
	Workspace string
	// Homes holds those of bare containers that have one.
	Homes  string
	Images images.Store
}

// Spec is what all of an owner's containers have in common.
type Spec struct {
	// Image is as images.Store takes it.
	Image        string
	Memory, Disk int64
	Processes    int
}

// Pool hands out containers, each to one task only, and keeps the next one ready.
type Pool struct {
	Options

	starting sync.Mutex
	runner   *process
	// open counts the containers that the runner has, or is about to.
	open atomic.Int32

	mu     sync.Mutex
	spare  *spare
	closed bool
}

// spare is a container that no task has yet.
type spare struct {
	order     runner.Create
	expiry    *time.Timer
	container func() (*Container, error)
}

// Take returns a container for a task, and prepares its image first if need be.
func (p *Pool) Take(ctx context.Context, spec Spec, task Task) (*Container, error) {
	if _, err := Find(); err != nil {
		return nil, err
	}
	image, err := p.Images.Prepare(ctx, spec.Image)
	if err != nil {
		return nil, err
	}
	task.Env = append(environment(image.Env), task.Env...)
	order := spec.order(image)
	if order.Package, order.Bare = task.Package, task.ID == ""; !order.Bare {
		if c := p.useSpare(order, task); c != nil {
			return c, nil
		}
	}
	c, err := p.create(order)
	if err != nil {
		return nil, fmt.Errorf("starting a container: %w", err)
	}
	if err := c.attach(task); err != nil {
		return nil, fmt.Errorf("preparing the container: %w", err)
	}
	return c, nil
}

// useSpare returns nil unless the spare fits, and has not died while it waited.
func (p *Pool) useSpare(order runner.Create, task Task) *Container {
	if s := p.takeSpare(nil); s != nil && s.order != order {
		go s.discard()
	} else if s != nil {
		if c, err := s.container(); err == nil && c.attach(task) == nil {
			return c
		}
	}
	return nil
}

func (s Spec) order(image images.Image) runner.Create {
	return runner.Create{Image: image.ID, Memory: s.Memory, Disk: s.Disk, Processes: s.Processes}
}

// Warm has a container ready for the next task, unless its image is yet to be made.
func (p *Pool) Warm(spec Spec) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare != nil {
		p.spare.expiry.Reset(keepWarm)
		return
	}
	image, err := p.Images.Ready(spec.Image)
	if err != nil || p.closed {
		return
	}
	s := &spare{order: spec.order(image)}
	s.container = sync.OnceValues(func() (*Container, error) { return p.create(s.order) })
	s.expiry = time.AfterFunc(keepWarm, func() {
		p.takeSpare(s).discard()
		p.rest()
	})
	p.spare = s
	go s.container() //nolint:errcheck // Take tries again, and reports what fails
}

// takeSpare removes the spare and returns it, unless it is not the one wanted.
func (p *Pool) takeSpare(wanted *spare) *spare {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.spare
	if s == nil || wanted != nil && wanted != s {
		return nil
	}
	s.expiry.Stop()
	p.spare = nil
	return s
}

func (s *spare) discard() {
	if s == nil {
		return
	}
	if c, err := s.container(); err == nil {
		c.Close()
	}
}

func (p *Pool) create(order runner.Create) (c *Container, err error) {
	p.open.Add(1)
	r, err := p.running()
	if err == nil {
		c, err = open(r, order)
	}
	if err != nil {
		p.open.Add(-1)
		return nil, err
	}
	c.closed = func() {
		if p.open.Add(-1) == 0 && order.Bare { // which can outlast the spare
			go p.rest()
		}
	}
	return c, nil
}

// rest stops the runner if it has no container, since even an idle containerd wakes up.
func (p *Pool) rest() {
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.runner != nil && p.open.Load() == 0 {
		p.runner.stop()
	}
}

// running returns the runner, and starts one if there is none.
func (p *Pool) running() (_ *process, err error) {
	p.starting.Lock()
	defer p.starting.Unlock()
	if p.runner != nil && p.runner.running() {
		return p.runner, nil
	}
	if p.runner != nil {
		p.runner.stop()
	}
	p.runner, err = startRunner(runner.Setup{
		Home: fmt.Sprintf("%.6x", sha256.Sum256([]byte(p.Workspace))), Workspace: p.Workspace, CacheDir: p.Images.CacheDir, Homes: p.Homes,
	})
	return p.runner, err
}

// Cgroups reports whether the latest runner had the kernel limit its containers.
func (p *Pool) Cgroups() bool {
	p.starting.Lock()
	defer p.starting.Unlock()
	return p.runner != nil && p.runner.cgroups
}

// Close stops the runner. The containers that were taken must be closed first.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.takeSpare(nil).discard()
	p.rest()
}
