package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	containerd "github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/pkg/cio"
	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/runtimes/helper"
	"github.com/factotum/factotum/sandbox/link"
)

// serve keeps one container for as long as the broker holds its lease.
func (r *runner) serve(ctx context.Context, create Create, lease link.Link) {
	defer lease.Close()
	fail := func(err error) { _ = lease.Send(Reply{Error: err.Error()}) }
	if !isName(create.Image) || create.Package != "" && !filepath.IsLocal(create.Package) {
		fail(fmt.Errorf("%q is not an image, or %q is not in the cache", create.Image, create.Package))
		return
	}
	if err := r.reach(ctx); err != nil {
		fail(err)
		return
	}
	id := rand.Text()
	c, err := r.client.NewContainer(ctx, id, containerd.WithNewSpec(r.spec(id, create)...),
		containerd.WithContainerLabels(map[string]string{homeLabel: r.Home}))
	if err != nil {
		fail(err)
		return
	}
	defer r.remove(ctx, c)
	task, err := c.NewTask(ctx, cio.NullIO)
	if err != nil {
		fail(err)
		return
	}
	first, err := unix.PidfdOpen(int(task.Pid()), 0)
	if err != nil {
		fail(os.NewSyscallError("pidfd_open", err))
		return
	}
	defer unix.Close(first)
	give := r.attach
	if create.Bare {
		give = r.share
	}
	if err := lend(ctx, task, first, lease, give); err != nil {
		fail(err)
	}
	// The first process takes all others with it, and is the last to go.
	_ = unix.PidfdSendSignal(first, unix.SIGKILL, nil, 0)
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(first), Events: unix.POLLIN}}, -1)
	}
	lease.Close() // the broker need not wait for the removal
}

// lend starts the helper and hands the container over, until the broker is done with it.
func lend(ctx context.Context, task containerd.Task, first int, lease link.Link, give func(first int, lease link.Link) error) error {
	files, err := start(ctx, task, first)
	if err != nil {
		return err
	}
	if err := lease.Send(Reply{}, files...); err != nil {
		return err
	}
	if err := give(first, lease); err != nil {
		return err
	}
	_, _ = lease.Read(make([]byte, 1))
	return nil
}

func (r *runner) attach(first int, lease link.Link) error {
	var attach Attach
	if _, err := lease.Receive(&attach); err != nil {
		return err
	}
	if !isName(attach.Task) {
		return fmt.Errorf("%q is not a task", attach.Task)
	}
	device, err := mountTask(first, filepath.Join(r.Workspace, "tmp", attach.Task))
	if err != nil {
		return fmt.Errorf("mounting the draft: %w", err)
	}
	return lease.Send(Reply{}, device)
}

func isName(name string) bool {
	return filepath.IsLocal(name) && filepath.Base(name) == name && name != "."
}

// start returns the helper's link and the proxy's listener. Both are made in the
// container's network, so no socket of the host's is shared with it.
func start(ctx context.Context, task containerd.Task, first int) ([]*os.File, error) {
	var door *net.UnixListener
	var proxy net.Listener
	if err := within(first, unix.CLONE_NEWNET, func() (err error) {
		if door, err = net.ListenUnix("unixpacket", &net.UnixAddr{Name: helper.Address}); err != nil {
			return err
		}
		if proxy, err = (&net.ListenConfig{Control: unpaced}).Listen(ctx, "tcp4", ProxyAddress); err != nil {
			door.Close()
		}
		return err
	}); err != nil {
		return nil, err
	}
	defer door.Close()
	defer proxy.Close()
	exited, err := task.Wait(ctx)
	if err := errors.Join(err, task.Start(ctx), door.SetDeadline(time.Now().Add(time.Minute))); err != nil {
		return nil, err
	}
	go func() {
		<-exited
		door.Close()
	}()
	conn, err := door.AcceptUnix()
	if err != nil {
		return nil, errors.New("the container's helper did not start; in an image without glibc, it needs a Factotum built with CGO_ENABLED=0")
	}
	defer conn.Close()
	control, errControl := conn.File()
	listener, errListener := proxy.(*net.TCPListener).File()
	return []*os.File{control, listener}, errors.Join(errControl, errListener)
}

// unpaced spares loopback the timers of a congestion control such as BBR.
func unpaced(_, _ string, socket syscall.RawConn) error {
	return socket.Control(func(fd uintptr) { _ = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno") })
}
