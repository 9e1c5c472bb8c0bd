package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/app"
	"github.com/factotum/factotum/appliance/backup"
	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/browser"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/connector"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/appliance/doctor"
	"github.com/factotum/factotum/appliance/egress"
	"github.com/factotum/factotum/appliance/finder"
	"github.com/factotum/factotum/appliance/machine"
	"github.com/factotum/factotum/appliance/mcp"
	"github.com/factotum/factotum/appliance/memory"
	"github.com/factotum/factotum/appliance/messenger"
	"github.com/factotum/factotum/appliance/provider"
	"github.com/factotum/factotum/appliance/proxy"
	"github.com/factotum/factotum/appliance/screen"
	"github.com/factotum/factotum/appliance/search"
	"github.com/factotum/factotum/appliance/server"
	"github.com/factotum/factotum/appliance/tidy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/tools/apps"
	"github.com/factotum/factotum/appliance/tools/browse"
	"github.com/factotum/factotum/appliance/tools/code"
	"github.com/factotum/factotum/appliance/tools/connectors"
	"github.com/factotum/factotum/appliance/tools/desktop"
	"github.com/factotum/factotum/appliance/tools/documents"
	"github.com/factotum/factotum/appliance/tools/files"
	"github.com/factotum/factotum/appliance/tools/lsp"
	mcptools "github.com/factotum/factotum/appliance/tools/mcp"
	memorytools "github.com/factotum/factotum/appliance/tools/memory"
	messengertools "github.com/factotum/factotum/appliance/tools/messenger"
	"github.com/factotum/factotum/appliance/tools/owner"
	scheduletools "github.com/factotum/factotum/appliance/tools/schedule"
	"github.com/factotum/factotum/appliance/tools/skills"
	"github.com/factotum/factotum/appliance/tools/web"
	"github.com/factotum/factotum/appliance/vault"
	"github.com/factotum/factotum/images"
	"github.com/factotum/factotum/sandbox/container"
	"github.com/factotum/factotum/sandbox/wasm"
	"github.com/factotum/factotum/ui/terminal"
)

// appliance is the trusted side, wired together.
type appliance struct {
	home     config.Home
	config   *config.Store
	vault    *vault.Vault
	broker   *broker.Broker
	sandbox  *wasm.Pool
	machines *machine.Machines
	memory   *memory.Index
	finder   *finder.Finder
	// appEntrance is nil unless apps are being served.
	appEntrance func(*app.App) string
	accounts    *connector.Accounts
	browsers    *browser.Browsers
	servers     *mcp.Servers
	screens     *screen.Screens
	chats       *messenger.Messengers
	backups     *backup.Backups
}

// assemble opens a home. The caller holds its lock.
func assemble(home config.Home, consolePort int) (*appliance, error) {
	cache, err := config.CacheDir()
	if err != nil {
		return nil, err
	}
	a := &appliance{home: home, config: config.Open(home), screens: new(screen.Screens)}
	if a.vault, err = vault.Open(home.State()); err != nil {
		return nil, err
	}
	if a.memory, err = memory.Open(home, a.config); err != nil {
		return nil, err
	}
	a.finder = finder.New(home, a.config)
	network := egress.System()
	if a.accounts, err = connector.Open(connector.Options{
		Vault: a.vault, Network: network, Folder: home.State("services"),
		Timeout: func() time.Duration { return a.settings().Limits.WebSeconds.Duration() },
	}); err != nil {
		return nil, err
	}
	allowed := func() []string { return a.settings().Rules.AllowedEndpoints }
	announce := func(text string) { a.broker.Announce(text) }
	a.sandbox = wasm.New(wasm.Options{CacheDir: cache, Progress: announce})
	a.machines = &machine.Machines{
		Pool: &container.Pool{Options: container.Options{
			Workspace: home.Workspace(), Homes: config.RealPath(home.State("apps")),
			Images: images.Store{CacheDir: cache, Transport: network.Configured(), Progress: announce},
		}},
		Proxy: proxy.New(proxy.Options{
			Guarded: network.Guarded(allowed), Downloads: network.Downloads(allowed), Configured: network.Configured(),
			Connections: a.accounts, Folder: home.State("proxy"),
		}),
	}
	a.browsers = browser.New(browser.Options{
		Pool: a.machines.Pool, Proxy: a.machines.Proxy, Network: network, Allowed: allowed, Vault: a.vault, Screens: a.screens, Console: consolePort != 0,
	})
	a.servers = &mcp.Servers{Machines: a.machines, Accounts: a.accounts.Store, Network: network, Config: a.settings}
	sandboxes := code.Sandboxes{Wasm: a.sandbox, Container: a.machines.For, Host: machine.Host{Home: home, ConsolePort: consolePort}.For}
	sandboxes.Offer, sandboxes.Native = machine.Offer(a.settings())
	engine := search.Service{Config: a.config, Vault: a.vault, Transport: network.Configured()}
	appTools := &apps.Tools{Browsers: a.browsers}
	a.broker, err = broker.Open(broker.Options{
		Home: home, Config: a.config, Vault: a.vault, RunAgent: server.RunAgent, HookSandbox: a.machines.ForHooks,
		Provider:   &provider.Provider{Config: a.config, Vault: a.vault, Transport: network.Configured()},
		Memory:     a.memory,
		Search:     engine,
		Active:     func() { a.machines.Warm(a.settings()) },
		Accounts:   a.accounts,
		Extensions: []func() []*tool.Tool{connectors.Tools(a.accounts), mcptools.Tools(a.servers), appTools.Operations},
		Apps:       a.appOptions(network.Guarded(allowed)),
		Tools: func(b *broker.Broker) []*tool.Tool {
			appTools.Apps = b.Apps()
			a.servers.Owner = b
			a.chats = &messenger.Messengers{Broker: b, Accounts: a.accounts, Vault: a.vault}
			return slices.Concat(
				code.Tools(sandboxes), files.Tools(), web.Tools(network.Guarded(allowed), a.browsers), browse.Tools(a.browsers), appTools.All(), owner.Tools(),
				memorytools.Tools(a.memory), memorytools.Corrections(b), scheduletools.Tools(b), documents.Tools(a.browsers.Print),
				(&desktop.Desktops{Container: a.machines.For, Screens: a.screens, Owner: b}).Tools(),
				[]*tool.Tool{web.SearchTool(engine), files.LocateTool(a.finder), a.machines.Proxy.Tool(), lsp.Tool(a.machines.For), skills.Tool(b.Skills())},
				[]*tool.Tool{messengertools.Tool(a.chats.SendFile)},
			)
		},
	})
	a.backups = backup.New(home, a.broker, a.vault)
	return a, err
}

// settings returns the last good ones, if there is an error.
func (a *appliance) settings() *config.Config {
	settings, _ := a.config.Current()
	return settings
}

// run serves the home's socket, and closes the appliance when that ends.
func (a *appliance) run(ctx context.Context, s *daemon.Server, loginLink func() string) error {
	ctx, retire := context.WithCancel(ctx)
	defer retire()
	checks := doctor.Doctor{
		Home: a.home, Config: a.config, Vault: a.vault, Broker: a.broker, Pool: a.machines.Pool, Accounts: a.accounts, Client: daemon.Attach(a.home),
		Browsers: a.browsers, Chats: a.chats.Checks, Backups: a.backups.Status,
	}
	s.Home, s.Busy = a.home, func() bool { return a.broker.Busy() || a.finder.Busy() || a.browsers.Busy() || a.servers.Busy() }
	s.Handler = terminal.Relayed(checks.Client, server.Owner{
		Broker: a.broker, Memory: a.memory, Finder: a.finder, Screens: a.screens, Doctor: checks.Check, LoginLink: loginLink, Retire: retire,
		Browsers: a.browsers, Print: a.browsers.Print, AppEntrance: a.appEntrance, Messengers: a.chats, MCP: a.servers, Backups: a.backups,
	}.Handler())
	a.broker.Resume()
	go tidy.Run(ctx, a.config, a.broker)
	defer a.memory.Close()
	context.AfterFunc(ctx, a.finder.Close)
	defer a.sandbox.Close()
	defer a.machines.Pool.Close()
	defer a.browsers.Close()
	return errors.Join(s.Run(ctx), a.broker.Close())
}
