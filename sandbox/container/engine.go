package container

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/factotum/factotum/sandbox/container/runner"
	"github.com/factotum/factotum/sandbox/link"
)

const systemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Engine says which containerd runs the containers.
type Engine struct {
	// Socket is that of a running containerd, or empty for a private one.
	Socket   string
	Rootless bool
}

func (e Engine) String() string {
	switch {
	case e.Socket != "":
		return "the containerd at " + e.Socket
	case e.Rootless:
		return "a private, rootless containerd"
	}
	return "a private containerd"
}

// Find returns the engine that this machine offers, or says what it lacks. A
// running containerd serves only root, since no one else can mount a draft in
// its containers.
func Find() (Engine, error) {
	if runtime.GOOS != "linux" {
		return Engine{}, errors.New("containers need Linux")
	}
	if _, err := os.Stat("/dev/fuse"); err != nil {
		return Engine{}, errors.New("containers need /dev/fuse, which this machine lacks")
	}
	e := Engine{Rootless: os.Geteuid() != 0}
	socket := cmp.Or(os.Getenv("CONTAINERD_ADDRESS"), "/run/containerd/containerd.sock")
	if info, err := os.Stat(socket); err == nil && info.Mode()&os.ModeSocket != 0 && !e.Rootless {
		return Engine{Socket: socket}, nil
	}
	needed := []string{"containerd", "runc", "unshare"}
	if e.Rootless {
		needed = append(needed, "newuidmap")
	}
	for _, program := range needed {
		if _, err := exec.LookPath(program); err != nil {
			return e, fmt.Errorf("containers need %s, which is not installed (apt install containerd runc uidmap mmdebstrap)", program)
		}
	}
	return e, nil
}

// process is a running runner.
type process struct {
	link.Link
	Engine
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

func startRunner(setup runner.Setup) (*process, error) {
	engine, err := Find()
	if err != nil {
		return nil, err
	}
	if setup.Helper, err = os.Executable(); err != nil {
		return nil, err
	}
	setup.Containerd, setup.Rootless = engine.Socket, engine.Rootless
	ours, theirs, err := link.Pair()
	if err != nil {
		return nil, err
	}
	var complaints strings.Builder
	cmd := engine.command(setup.Helper)
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{theirs}, &complaints, time.Second
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	p := &process{Link: ours, Engine: engine, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.ended)
	}()
	if _, err := request(ours, setup, 0); err != nil {
		p.stop()
		return nil, fmt.Errorf("%v is not working: %s", engine, cmp.Or(strings.TrimSpace(complaints.String()), err.Error()))
	}
	return p, nil
}

func (p *process) stop() {
	p.Close()
	<-p.ended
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
