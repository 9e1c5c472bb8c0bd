package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/factotum/factotum/appliance/api"
)

// ownContainerd is one that a test runs, as the machine's would be.
type ownContainerd struct {
	t           *testing.T
	dir, socket string
	daemon      *exec.Cmd
}

func startContainerd(t *testing.T) *ownContainerd {
	needRoot(t)
	dir, err := os.MkdirTemp("", "containerd") // short, for the socket
	if err := errors.Join(err, os.Chmod(dir, 0o711)); err != nil {
		t.Fatal(err)
	}
	c := &ownContainerd{t: t, dir: dir, socket: filepath.Join(dir, "sock")}
	writeFile(t, dir+"/config.toml", "version = 2\ndisabled_plugins = ['io.containerd.grpc.v1.cri', 'io.containerd.internal.v1.opt']\n")
	t.Cleanup(func() { c.kill(); os.RemoveAll(dir) })
	c.start()
	return c
}

func (c *ownContainerd) start() {
	_ = os.Remove(c.socket)
	c.daemon = exec.Command("containerd", "--config", c.dir+"/config.toml", "--root", c.dir+"/root", "--state", c.dir+"/state", "--address", c.socket)
	if err := c.daemon.Start(); err != nil {
		c.t.Fatal(err)
	}
	eventually(c.t, "containerd listens", func() bool { _, err := os.Stat(c.socket); return err == nil })
}

func (c *ownContainerd) kill() { _, _ = c.daemon.Process.Kill(), c.daemon.Wait() }

func (c *ownContainerd) containers() []string {
	out, err := exec.Command("ctr", "--address", c.socket, "--namespace", "factotum", "containers", "list", "--quiet").Output()
	if err != nil {
		c.t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func TestCommandsFailClearlyWhileContainerdIsGoneAndWorkOnceItIsBack(t *testing.T) {
	t.Parallel()
	c, h := startContainerd(t), newHome(t, nil)
	h.env = append(h.env, "CONTAINERD_ADDRESS="+c.socket)
	h.killBroker()
	marker, wait := h.inside()
	c.kill()
	h.do("tasks", "stop", h.tasks()[0].ID).exits(0) // a container outlives its containerd
	if wait(); len(running(marker)) > 0 {
		t.Fatal("the command could not be stopped")
	}

	outside := filepath.Join(t.TempDir(), "ran")
	h.sh(": > "+outside).exits(1).says("nothing runs on the host", c.socket+" does not answer")
	if readFile(t, outside) != missing || len(descendants(h.brokerPID(), "containerd")) > 0 {
		t.Fatal("it ran somewhere else")
	}
	h.python("print('still', 'here')").exits(0).says("still here")

	c.start()
	h.sh("echo again").exits(0).says("again")
	h.do("stop").exits(0)
	eventually(t, "no container or cgroup is left", func() bool { return len(c.containers())+len(h.traces("none")) == 0 })
}

func TestAPrivateContainerdThatDiesEndsItsCommandAndIsReplaced(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	marker, wait := h.inside()
	_ = syscall.Kill(descendants(h.brokerPID(), "containerd")[0], syscall.SIGKILL)
	contains(t, strings.Join(wait().ends(api.Failed).Failures, "\n"), "the container stopped")
	if len(running(marker)) > 0 {
		t.Fatal("the command outlived its containerd")
	}
	h.sh("echo again").exits(0).says("again")
}
