package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"

	"github.com/factotum/factotum/runtimes"
	"github.com/factotum/factotum/runtimes/helper"
	"github.com/factotum/factotum/sandbox/container/runner"
	"github.com/factotum/factotum/sandbox/link"
)

var errGone = errors.New("the container stopped")

// Task is all that a container gets of the world.
type Task struct {
	// ID names the scratch, which must exist, with runner.HomeFolder in it.
	// Without one the container is bare: of the workspace it has only Folders.
	ID      string
	Folders []runner.Folder
	// ServeDraft serves the workspace on the descriptor of a FUSE device, which
	// it takes over. Without it, Folders are empty.
	ServeDraft func(device int) (io.Closer, error)
	// Package is a folder in the cache, for the container to read.
	Package string
	// Home, in Options.Homes, is a bare container's home if that is to last.
	Home string
	// ServeProxy serves the only address that leads out, on a listener that it takes over.
	ServeProxy func(net.Listener) io.Closer
	// Env adds to the environment, and Files to helper.Folder.
	Env   []string
	Files map[string]string
}

// Container is a sandbox for shell scripts and Python. What one run leaves
// running goes on until the container is closed.
type Container struct {
	order   runner.Create
	cgroups bool
	lease   link.Link
	helper  link.Link
	proxy   net.Listener
	servers []io.Closer

	life    context.Context
	end     context.CancelCauseFunc
	closing sync.Once
	closed  func()
}

func open(r *process, order runner.Create) (*Container, error) {
	lease, err := r.Open(order)
	if err != nil {
		return nil, err
	}
	files, err := reply(lease, 2)
	if err != nil {
		lease.Close()
		return nil, err
	}
	defer link.Close(files)
	c := &Container{order: order, cgroups: r.cgroups, lease: lease}
	c.life, c.end = context.WithCancelCause(context.Background())
	if c.helper, err = link.From(files[0]); err == nil {
		c.proxy, err = net.FileListener(files[1])
	}
	if err != nil {
		lease.Close()
		return nil, err
	}
	go c.listen()
	return c, nil
}

// listen ends the container's life with the helper's, and for its reason.
func (c *Container) listen() {
	var exit helper.Exit
	files, _ := c.helper.Receive(&exit)
	link.Close(files)
	if err := c.explain(exit); err != nil {
		c.end(fmt.Errorf("%w: %w", errGone, err))
	}
	c.end(errGone)
}

func (c *Container) explain(exit helper.Exit) error {
	switch {
	case exit.Passed == helper.Memory:
		return fmt.Errorf("it used more than %d MiB of memory (Limits.ContainerMemoryMiB)", c.order.Memory>>20)
	case exit.Passed == helper.Processes:
		return fmt.Errorf("it started more than %d processes and threads (Limits.ContainerProcesses)", c.order.Processes)
	case exit.Error != "":
		return errors.New(exit.Error)
	}
	return nil
}

// attach closes the container if it fails.
func (c *Container) attach(task Task) (err error) {
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	switch {
	case !c.order.Bare:
		err = c.mount(task, runner.Attach{Task: task.ID})
	case len(task.Folders) > 0 || task.Home != "":
		err = c.share(task)
	}
	if err != nil {
		return err
	}
	c.servers = slices.Insert(c.servers, 0, task.ServeProxy(c.proxy))
	setup := helper.Setup{Files: runtimes.Native(), Env: task.Env, Processes: c.order.Processes}
	maps.Copy(setup.Files, task.Files)
	if !c.cgroups {
		setup.Memory = c.order.Memory
	}
	return c.helper.Send(setup)
}

func (c *Container) mount(task Task, order any) error {
	device, err := request(c.lease, order, 1)
	if err != nil {
		return err
	}
	fd, err := link.Descriptor(device[0])
	if err != nil {
		return err
	}
	draft, err := task.ServeDraft(fd)
	if err == nil {
		c.servers = []io.Closer{draft}
	}
	return err
}

func (c *Container) share(task Task) (err error) {
	if order := (runner.Share{Folders: task.Folders, Empty: task.ServeDraft == nil, Home: task.Home}); order.Empty {
		err = c.lease.Send(order)
	} else {
		err = c.mount(task, order)
	}
	if err == nil {
		_, err = reply(c.lease, 0)
	}
	return err
}

// Done is closed once the container can run nothing more.
func (c *Container) Done() <-chan struct{} { return c.life.Done() }

// Stop closes the container, and gives the programs that were running a reason.
func (c *Container) Stop(reason error) {
	c.end(reason)
	c.Close()
}

// Close returns once every process has ended, and the draft and the proxy are
// no longer served.
func (c *Container) Close() {
	c.closing.Do(func() {
		c.end(errGone)
		c.helper.Close()
		_ = c.lease.CloseWrite()
		_, _ = io.Copy(io.Discard, c.lease)
		c.lease.Close()
		for _, server := range c.servers {
			server.Close()
		}
		c.proxy.Close()
		c.closed()
	})
}
