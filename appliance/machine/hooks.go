package machine

import (
	"context"
	"io"
	"net"
	"path"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/hook"
	"github.com/factotum/factotum/appliance/workspace/mount"
	"github.com/factotum/factotum/sandbox/container"
	"github.com/factotum/factotum/sandbox/container/runner"
)

// ForHooks starts a container in which hooks see a task's draft, and their own
// trusted files over it. They can change neither, and have no way out.
func (m *Machines) ForHooks(ctx context.Context, c *config.Config, o hook.Order) (hook.Sandbox, error) {
	if err := o.Scratch.MkdirAll(path.Join(o.Scratch.Scratch(), runner.HomeFolder)); err != nil {
		return nil, err
	}
	own, err := m.Pool.Take(ctx, specOf(c), container.Task{
		ID: path.Base(o.Scratch.Scratch()), Env: hook.Environment,
		ServeDraft: func(device int) (io.Closer, error) {
			return io.NopCloser(nil), mount.ServeView(device, mount.View{Draft: o.Draft, Pinned: o.Files, Sealed: hook.Folder})
		},
		ServeProxy: func(listener net.Listener) io.Closer {
			listener.Close()
			return listener
		},
	})
	if err != nil {
		return nil, err
	}
	m.Warm(c) // the spare was meant for the task
	go watchDisk(own, o.Scratch, path.Join(m.Pool.Workspace, o.Scratch.Scratch()))
	return own, nil
}
