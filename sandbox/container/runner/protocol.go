// Package runner is the one process that talks to containerd and mounts drafts,
// which is as good as root. So it holds no key, and it is told an image, a task
// and a package, never a spec or a path of the host's.
package runner

// Command is the argument with which this program runs as the runner.
const Command = "runner"

// Program is where a container has this program.
const Program = "/run/helper"

// ProxyAddress is where, in a container's own network, the broker listens.
const ProxyAddress = "127.0.0.1:3128"

// Setup is the first message to the runner. It answers with Ready.
type Setup struct {
	// Containerd is the socket of a running containerd. Without one, the runner
	// starts its own, and must be the first process of its namespaces.
	Containerd string
	// Rootless says that the runner is root only in its own namespace.
	Rootless bool
	// Home tells this home's containers from those of others.
	Home                string
	Workspace, CacheDir string
	// Homes is the folder that holds the lasting homes of bare containers.
	Homes string
	// Helper is the path of this program.
	Helper string
}

// Ready answers Setup.
type Ready struct {
	Error string
	// Cgroups says that the kernel will limit each container's memory and processes.
	Cgroups bool
}

// Create comes with a link of its own, for as long as the container is to last.
// The Reply has the helper's link and the proxy's listener. An Attach follows.
// Once the broker stops writing, the runner ends every process and hangs up.
type Create struct {
	Image        string
	Memory, Disk int64
	Processes    int
	// Bare says that the container keeps its /tmp and its home in memory, and
	// that no Attach follows. A Share may.
	Bare bool
	// Package is a folder in the cache, which the container can read as Package.
	Package string
}

// Package is where a container has the folder that its Create names.
const Package = "/run/package"

// Share gives a bare container some folders of a draft, and nothing around them.
// A Reply has the FUSE device, unless they are to be empty. Once that is being
// served, another says that they are in place.
type Share struct {
	Folders []Folder
	Empty   bool
	// Home, unless empty, is a folder in Setup.Homes that becomes the container's home.
	Home string
}

// Folder is one in the workspace, or "." for all of it.
type Folder struct {
	Name     string
	ReadOnly bool
}

// Attach gives a container to a task. The Reply has the FUSE device on which
// the draft is to be served.
type Attach struct{ Task string }

// Reply answers any message on a container's link.
type Reply struct {
	Error string
}

// User is the id of a container's user. Outside, that is the runner's own.
const User = 1000

// HomeFolder is the folder in a task's scratch that its container has as a home.
const HomeFolder = ".home"
