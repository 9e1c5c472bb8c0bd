package container

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

// Engine says which containerd runs the containers.
type Engine struct {
	// Socket is that of a running containerd, or empty for a private one.
	Socket   string
	Rootless bool
	// Service is the socket on which systemd starts a runner, for a broker that may not start its own.
	Service string
}

func (e Engine) String() string {
	switch {
	case e.Service != "":
		return "the rootless containerd of the service at " + e.Service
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
	if service := os.Getenv("FACTOTUM_RUNNER"); service != "" {
		return Engine{Service: service, Rootless: true}, nil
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
