// Package helper is the first process of a container. It stays there and starts
// commands, which takes a small part of the time that containerd's exec does.
// It runs beside generated code, so the broker trusts nothing that it says.
package helper

const (
	// Command is the argument with which this program runs as the helper.
	Command = "helper"
	// Address is where, in the container's own network, the helper finds the broker.
	Address = "@factotum"
	// Folder is where the files of a Setup lie.
	Folder = "/run/factotum"
)

// Setup is the first message to the helper. All that follow are a Start.
type Setup struct {
	// Files are written under Folder.
	Files map[string]string
	Env   []string
	// Processes is how many processes and threads the container may have.
	Processes int
	// Memory, unless 0, is a limit in bytes that no cgroup enforces.
	Memory int64
}

// Start comes with a link of its own, and with stdin, stdout and stderr. The
// helper answers on that link with an Exit, and kills the command if it closes.
type Start struct {
	// Programs are tried in turn until one is found.
	Programs []string
	Args     []string
	Dir      string
	Terminal bool
}

// Exit says how a command ended. On the first link, it says why the helper does.
type Exit struct {
	Status int
	// Error says why the command could not start.
	Error  string
	Passed Limit
}

// Limit names a limit that was passed.
type Limit int

// The limits that the helper notices.
const (
	None Limit = iota
	Memory
	Processes
)
