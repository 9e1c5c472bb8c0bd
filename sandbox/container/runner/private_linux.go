package runner

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A private containerd keeps all that it has in memory, in a /run that only the
// runner's namespace sees. It needs no disk, as images are plain folders.
const (
	privateSocket = "/run/containerd.sock"
	privateLog    = "/run/containerd.log"
	privateConfig = `version = 2
root = "/run/containerd-root"
state = "/run/containerd"
imports = []
disabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt", "io.containerd.internal.v1.restart",
  "io.containerd.snapshotter.v1.aufs", "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.overlayfs", "io.containerd.snapshotter.v1.zfs"]
[grpc]
address = "` + privateSocket + `"
`
)

// startPrivate starts a containerd that ends with the runner, as do all of its
// containers, and returns its socket.
func startPrivate() (string, error) {
	if os.Getpid() != 1 {
		return "", errors.New("a private containerd needs namespaces of its own")
	}
	if err := unix.Mount("tmpfs", "/run", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return "", os.NewSyscallError("mounting /run", err)
	}
	log, err := os.Create(privateLog)
	if err := errors.Join(err, os.WriteFile("/run/containerd.toml", []byte(privateConfig), 0o600)); err != nil {
		return "", err
	}
	defer log.Close()
	cmd := exec.Command("containerd", "--config", "/run/containerd.toml", "--log-level", "error")
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return "", err
	}
	go reap(cmd.Process.Pid)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if _, err := os.Stat(privateSocket); err == nil {
			return privateSocket, nil
		}
	}
	return "", errors.New("containerd did not start within a minute")
}

// reap collects the shims, which are left to the first process. It ends the
// runner when containerd ends, so that the broker starts both afresh.
func reap(daemon int) {
	for {
		if pid, _ := unix.Wait4(-1, nil, 0, nil); pid == daemon {
			log, _ := os.ReadFile(privateLog)
			fmt.Fprintln(os.Stderr, "containerd stopped:", strings.TrimSpace(string(log[max(0, len(log)-500):])))
			os.Exit(1)
		}
	}
}
