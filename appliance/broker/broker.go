// Package broker stands between every wish and its effect. It checks each call,
// asks the owner where policy says so, and records what happened.
package broker

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app"
	"github.com/factotum/factotum/appliance/approval"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/connector"
	"github.com/factotum/factotum/appliance/hook"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/ledger"
	"github.com/factotum/factotum/appliance/memory"
	"github.com/factotum/factotum/appliance/provider"
	"github.com/factotum/factotum/appliance/search"
	"github.com/factotum/factotum/appliance/skill"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/vault"
	"github.com/factotum/factotum/appliance/workspace"
)

// Options are the parts that a broker is made of.
type Options struct {
	Home     config.Home
	Config   *config.Store
	Vault    *vault.Vault
	Provider *provider.Provider
	Memory   *memory.Index
	Search   search.Service
	Accounts *connector.Accounts
	// Apps says where handlers run, and how they reach the web.
	Apps app.Options
	// Tools makes the tools, some of which call back.
	Tools func(*Broker) []*tool.Tool
	// Extensions return the tools that come and go with what the owner has
	// connected or installed. They are asked at every call, so they must be quick.
	Extensions []func() []*tool.Tool
	// Active is told of each sign that the owner is at work. It must not block.
	Active func()
	// HookSandbox starts a sandbox for hooks.
	HookSandbox func(context.Context, *config.Config, hook.Order) (hook.Sandbox, error)
	// RunAgent runs an agent on a channel until it exits or ctx ends.
	RunAgent func(ctx context.Context, channel *Channel) error
}

// Broker is safe for concurrent use.
type Broker struct {
	config      *config.Store
	vault       *vault.Vault
	provider    *provider.Provider
	search      search.Service
	journal     *journal.Journal
	audit       *audit.Log
	grants      *approval.Grants
	accounts    *connector.Accounts
	workspace   *workspace.Workspace
	files       *agentFiles
	memories    *memories
	spending    *ledger.Ledger
	jobs        *jobs
	tools       []*tool.Tool
	extensions  []func() []*tool.Tool
	skills      *skill.Store
	apps        *app.Apps
	hooks       *hook.Store
	hookSandbox func(context.Context, *config.Config, hook.Order) (hook.Sandbox, error)
	ownerActive func()
	runAgent    func(context.Context, *Channel) error

	life    context.Context
	end     context.CancelFunc
	drivers sync.WaitGroup

	newRequest bell
	trusting   sync.Mutex

	mu      sync.Mutex
	threads map[string]*thread
}

// Open loads what the home's last broker left. The caller must hold the home's
// lock.
func Open(o Options) (*Broker, error) {
	b := &Broker{
		config: o.Config, vault: o.Vault, provider: o.Provider, search: o.Search, runAgent: o.RunAgent, ownerActive: o.Active,
		hookSandbox: o.HookSandbox, extensions: o.Extensions, accounts: o.Accounts, threads: map[string]*thread{},
		newRequest: bell{rung: make(chan struct{})},
	}
	b.life, b.end = context.WithCancel(context.Background())
	sweep(o.Home)
	var err error
	if b.journal, err = journal.Open(o.Home.State("journal.db")); err != nil {
		return nil, err
	}
	if err := errors.Join(b.openFiles(o), b.open(o.Home)); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.openSpending()
	b.openMemory(o)
	b.openJobs(o)
	b.openApps(o)
	b.tools = append(o.Tools(b), b.reviewTool())
	return b, nil
}

func (b *Broker) open(home config.Home) (err error) {
	if b.audit, err = audit.Open(b.journal, b.vault.Derive("audit")); err != nil {
		return err
	}
	if b.grants, err = approval.Open(b.journal); err != nil {
		return err
	}
	if b.skills, err = skill.Open(b.journal); err != nil {
		return err
	}
	if b.hooks, err = hook.Open(home); err != nil {
		return err
	}
	b.workspace, err = workspace.Open(workspace.Options{
		Root: home.Workspace(), State: home.State("workspace"),
		Hidden: func(path string) bool { return b.config.Recent().Rules.Blacklist.Covers(path) },
		Quota:  func() int64 { return b.config.Recent().Limits.DraftMiB.Bytes() },
	})
	if err != nil {
		return err
	}
	b.attachFolders()
	return b.loadActive()
}

// sweep looks in each folder whose files are replaced by renaming.
func sweep(home config.Home) {
	inState, _ := filepath.Glob(home.State("*"))
	ofApps, _ := filepath.Glob(home.State("apps", "*"))
	statefile.Sweep(slices.Concat(inState, ofApps, []string{
		string(home), home.State(), home.AgentFiles(), filepath.Join(home.AgentFiles(), api.ArchiveFolder),
	})...)
}

// Close stops as a crash would, with nothing more recorded, so that there is
// one way of starting again.
func (b *Broker) Close() error {
	b.files.scribe.Close()
	err := b.journal.Close()
	b.mu.Lock()
	b.end()
	b.mu.Unlock()
	b.drivers.Wait()
	if b.apps != nil {
		b.apps.Close()
	}
	return err
}

// settings returns the settings in force, which are the last good ones.
func (b *Broker) settings() *config.Config {
	settings, _ := b.config.Current()
	return settings
}
