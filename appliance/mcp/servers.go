package mcp

import (
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/connector/account"
	"github.com/factotum/factotum/appliance/egress"
	"github.com/factotum/factotum/appliance/machine"
	"github.com/factotum/factotum/appliance/policy"
)

// Owner is what servers need of the broker.
type Owner interface {
	MCPSettings() Settings
	// ForOwner does something that only the owner can ask for, and logs it.
	ForOwner(e api.AuditEntry, do func() (summary string, err error)) error
	// RevokeOperations ends the grants for the tools whose names begin so.
	RevokeOperations(prefix string) error
	// Locate says where a path lies.
	Locate(path string) (policy.Place, error)
}

// Servers is safe for concurrent use.
type Servers struct {
	Owner    Owner
	Machines *machine.Machines
	Accounts *account.Store
	Network  egress.Network
	Config   func() *config.Config

	// mu is held from reading a server to storing its change.
	mu       sync.Mutex
	active   atomic.Pointer[[]api.MCPServer]
	sessions sync.Map // of each *Session that is open
	logins   sync.Map // of each server's *oauth.Login

	dialing    sync.Once
	configured http.RoundTripper
}

func (s *Servers) stored() Settings { return s.Owner.MCPSettings() }

// List returns the owner's servers by name, and then the default ones.
func (s *Servers) List() ([]api.MCPServer, error) { return s.stored().List() }

// Active returns the servers that tasks can use. The pointer changes when they do.
func (s *Servers) Active() *[]api.MCPServer {
	if known := s.active.Load(); known != nil {
		return known
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var active []api.MCPServer
	list, _ := s.List() // a journal that cannot be read stops every call
	for _, server := range list {
		if server.Active && !slices.ContainsFunc(active, func(other api.MCPServer) bool { return Prefix(other.Name) == Prefix(server.Name) }) {
			active = append(active, server)
		}
	}
	s.active.Store(&active)
	return &active
}

// Busy reports whether a server is running, whose state a task may be counting on.
func (s *Servers) Busy() bool {
	for range s.sessions.Range {
		return true
	}
	return false
}

// stop ends the sessions that began under a server's old terms.
func (s *Servers) stop(name string) {
	for key := range s.sessions.Range {
		if session := key.(*Session); session.server.Name == name {
			session.end(errors.New("was changed or removed by the owner"))
		}
	}
}
