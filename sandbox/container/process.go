package container

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/factotum/factotum/sandbox/container/runner"
	"github.com/factotum/factotum/sandbox/link"
)

// ServiceCommand is the argument with which systemd starts a runner for a broker that has connected.
const ServiceCommand = "runner-service"

const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// process is a running runner.
type process struct {
	link.Link
	// cgroups says that the kernel limits its containers' memory.
	cgroups bool
	// wait returns once it has ended, with what it said on the way.
	wait  func() string
	ended chan struct{}
}

// command gives a private containerd namespaces of its own, whose first
// process the runner is: when that ends, so does everything else in them.
func (e Engine) command(self string) *exec.Cmd {
	args := []string{self, runner.Command}
	if e.Socket == "" {
		wrapper := []string{"unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"}
		if e.Rootless {
			wrapper = append(wrapper, "--user", "--map-root-user", "--map-auto")
		}
		args = append(wrapper, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = "/", []string{"PATH=" + os.Getenv("PATH") + ":" + systemPath}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // it outlives a killed broker, to clean up
	return cmd
}

// Service becomes a rootless runner. Its descriptor 3 is the broker's connection.
func Service() error {
	self, err := os.Executable()
	cmd := Engine{Rootless: true}.command(self)
	if err := errors.Join(err, cmd.Err); err != nil {
		return err
	}
	return syscall.Exec(cmd.Path, cmd.Args, cmd.Env)
}

func (e Engine) spawn(self string) (*process, error) {
	ours, theirs, err := link.Pair()
	if err != nil {
		return nil, err
	}
	var complaints strings.Builder
	cmd := e.command(self)
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{theirs}, &complaints, time.Second
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	return &process{Link: ours, wait: func() string {
		_ = cmd.Wait()
		return strings.TrimSpace(complaints.String())
	}}, nil
}

func (e Engine) connect() (*process, error) {
	conn, err := net.DialUnix("unixpacket", nil, &net.UnixAddr{Name: e.Service}) //nolint:forbidigo // it is on this machine
	if err != nil {
		return nil, fmt.Errorf("%v does not answer: %w", e, err)
	}
	return &process{Link: link.Link{UnixConn: conn}, wait: func() string {
		_, _ = io.Copy(io.Discard, conn)
		return ""
	}}, nil
}

func startRunner(setup runner.Setup) (p *process, err error) {
	engine, err := Find()
	if err != nil {
		return nil, err
	}
	if setup.Helper, err = os.Executable(); err != nil {
		return nil, err
	}
	setup.Containerd, setup.Rootless = engine.Socket, engine.Rootless
	if engine.Service == "" {
		p, err = engine.spawn(setup.Helper)
	} else if err = os.MkdirAll(setup.Homes, 0o700); err == nil { // the service sees only what exists as it starts
		p, err = engine.connect()
	}
	if err != nil {
		return nil, err
	}
	if err := p.greet(setup); err != nil {
		p.Close()
		return nil, fmt.Errorf("%v is not working: %s", engine, cmp.Or(p.wait(), err.Error()))
	}
	p.ended = make(chan struct{})
	go func() {
		p.wait()
		close(p.ended)
	}()
	return p, nil
}

func (p *process) greet(setup runner.Setup) error {
	if err := p.Send(setup); err != nil {
		return err
	}
	var ready runner.Ready
	if _, err := p.Receive(&ready); err != nil {
		return fmt.Errorf("the runner stopped: %w", err)
	}
	if p.cgroups = ready.Cgroups; ready.Error != "" {
		return errors.New(ready.Error)
	}
	return nil
}

func (p *process) stop() {
	_ = p.CloseWrite()
	<-p.ended
	p.Close()
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

func request(l link.Link, message any, want int) ([]*os.File, error) {
	if err := l.Send(message); err != nil {
		return nil, err
	}
	return reply(l, want)
}

// reply returns the files of the runner's next reply, if it has as many as it should.
func reply(l link.Link, want int) ([]*os.File, error) {
	var r runner.Reply
	files, err := l.Receive(&r)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the runner stopped: %w", err)
	case r.Error != "" || len(files) != want:
		link.Close(files)
		return nil, errors.New(cmp.Or(r.Error, "the runner's reply lacks its files"))
	}
	return files, nil
}
