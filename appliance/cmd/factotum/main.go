// Factotum is a self-hosted personal agent that stays safe when its model is
// fooled. This one program is the command line, the broker, the agent and the
// sandbox workers.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/factotum/factotum/agent"
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/backup"
	"github.com/factotum/factotum/appliance/backup/archive"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/appliance/document"
	"github.com/factotum/factotum/appliance/picture"
	"github.com/factotum/factotum/runtimes/helper"
	"github.com/factotum/factotum/sandbox/browser/driver"
	"github.com/factotum/factotum/sandbox/confine"
	"github.com/factotum/factotum/sandbox/container"
	"github.com/factotum/factotum/sandbox/container/runner"
	"github.com/factotum/factotum/sandbox/desktop"
	"github.com/factotum/factotum/sandbox/host"
	"github.com/factotum/factotum/sandbox/wasm"
	"github.com/factotum/factotum/ui/terminal"
)

// roles are the processes that Factotum starts for itself.
var roles = map[string]func(args []string) error{
	daemon.Command:           func([]string) error { return runInBackground() },
	"agent":                  func([]string) error { return runAgent() },
	"worker":                 wasm.Worker,
	runner.Command:           func([]string) error { return runner.Main() },
	container.ServiceCommand: func([]string) error { return container.Service() },
	picture.Command:          func([]string) error { return picture.Main() },
	document.Command:         document.Main,
	host.Command:             func([]string) error { return host.Main() },
	desktop.Command:          desktop.Main,
	driver.Command:           driver.Main,
	helper.Command:           func([]string) error { return helper.Main() },
}

func main() {
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		os.Exit(terminal.Main(os.Args[1:], terminal.Options{
			Version: version(), Connect: connect, Serve: serve, Prepare: prepare, Service: loginService{},
			Backups: terminal.Backups{Lock: archive.NewLock, Restore: backup.Restore},
		}))
	}
	if err := roles[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// release is the version of the package that this program came in, if any.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}

func connect() (*api.Client, error) {
	home, err := config.FindHome()
	return daemon.Client(home), err
}

func runAgent() error {
	channel, err := confine.Parent()
	if err := errors.Join(err, confine.Self()); err != nil {
		return err
	}
	return agent.Run(context.Background(), channel)
}
