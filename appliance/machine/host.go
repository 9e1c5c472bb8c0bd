package machine

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace/mount"
	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/host"
)

// Host is the machine itself, as a place for a task's commands.
type Host struct {
	Home config.Home
	// ConsolePort is 0 unless the console is being served.
	ConsolePort int
}

// For returns the host, with the walls that the owner was promised.
func (h Host) For(c *tool.Call) sandbox.Sandbox {
	workspace := h.Home.Workspace()
	// The session's bus leads to the keyring, and an engine's socket past any wall.
	hidden := append(slices.Clone(c.Config.Barred), fmt.Sprint("/run/user/", os.Getuid()), os.Getenv("XDG_RUNTIME_DIR"),
		"/run/containerd", "/run/docker.sock", os.Getenv("CONTAINERD_ADDRESS"))
	hidden = slices.DeleteFunc(hidden, func(name string) bool {
		return slices.Contains([]string{"", "/proc", "/sys", "/dev"}, name) || api.Within(workspace, name)
	})
	readOnly := []string{string(h.Home)}
	if binary, err := os.Executable(); err == nil {
		readOnly = append(readOnly, binary)
	}
	mode := c.HostMode()
	return host.Host{
		Walls:      host.Walls{Hidden: hidden, ReadOnly: readOnly, Port: h.ConsolePort, Workspace: workspace},
		Unconfined: mode.On && !mode.Confined,
		ServeDraft: func(device int) (io.Closer, error) {
			return mount.Serve(device, c.Draft, mount.Options{UID: uint32(os.Getuid()), GID: uint32(os.Getgid())})
		},
	}
}
