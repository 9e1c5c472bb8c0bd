package broker

import (
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/connector"
)

func (b *Broker) connections() connector.Connections { return connector.Connections{Vault: b.vault} }

// Connections lists the supported services.
func (b *Broker) Connections() []api.Connection { return b.connections().List() }

// Connect stores a service's token.
func (b *Broker) Connect(to api.Connection) (made api.Connection, err error) {
	err = b.forOwner(api.AuditEntry{Tool: "connect"}, func() (_ string, err error) {
		made, err = b.connections().Connect(to)
		return "Connect " + made.BaseURL, err
	})
	return made, err
}

// Disconnect forgets the tokens of a service or an address.
func (b *Broker) Disconnect(name string) (gone []api.Connection, err error) {
	err = b.forOwner(api.AuditEntry{Tool: "disconnect"}, func() (_ string, err error) {
		gone, err = b.connections().Disconnect(name)
		return "Disconnect " + name, err
	})
	return gone, err
}
