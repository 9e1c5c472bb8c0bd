package broker

import (
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/mcp"
	"github.com/factotum/factotum/appliance/policy"
)

// MCPSettings returns the stored servers.
func (b *Broker) MCPSettings() mcp.Settings { return mcp.Settings{Journal: b.journal, Vault: b.vault} }

// Audited does something that only the owner can ask for, and logs it.
func (b *Broker) Audited(what string, do func() (summary string, err error)) error {
	return b.forOwner(api.AuditEntry{Tool: what}, do)
}

// Locate says where a path lies, as a task with no changes would see it.
func (b *Broker) Locate(path string) (policy.Place, error) {
	d := b.workspace.Draft("mcp")
	defer b.discard("mcp")
	return d.Locate(path)
}
