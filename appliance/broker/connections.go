package broker

import (
	"context"
	"errors"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/connector/table"
)

// Services says how each service is connected.
func (b *Broker) Services() []api.Service { return b.accounts.Services() }

// Connections lists the supported services.
func (b *Broker) Connections() []api.Connection { return b.accounts.List() }

// Connect stores a service's token, or starts signing in.
func (b *Broker) Connect(ctx context.Context, to api.Connection) (made api.Connection, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "connect"}, func() (_ string, err error) {
		made, err = b.accounts.Connect(ctx, to)
		return "Connect " + made.Name() + " at " + made.BaseURL, err
	})
	return made, err
}

// EndLogin finishes signing in.
func (b *Broker) EndLogin(ctx context.Context, end api.LoginEnd) (api.Connection, error) {
	return b.accounts.EndLogin(ctx, end)
}

// Disconnect forgets accounts, with their grants: the next account of the same
// name may be someone else's.
func (b *Broker) Disconnect(name string) (gone []api.Connection, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "disconnect"}, func() (_ string, err error) {
		gone, err = b.accounts.Disconnect(name)
		for _, c := range gone {
			err = errors.Join(err, b.revokeAll(func(g api.Grant) bool { return g.Operation != nil && isOf(c, g.Operation.Name) }))
		}
		return "Disconnect " + name, err
	})
	return gone, err
}

// isOf reports whether the operation that a grant names is an account's.
func isOf(c api.Connection, operation string) bool {
	tool, account, _ := strings.Cut(operation, "@")
	return api.Connection{Service: table.ServiceOf(tool), Account: account}.Name() == c.Name()
}
