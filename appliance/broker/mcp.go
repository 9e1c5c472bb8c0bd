package broker

import (
	"github.com/factotum/factotum/appliance/mcp"
	"github.com/factotum/factotum/appliance/policy"
)

// MCPSettings returns the stored servers.
func (b *Broker) MCPSettings() mcp.Settings { return mcp.Settings{Journal: b.journal, Vault: b.vault} }

// Locate says where a path lies, as a task with no changes would see it.
func (b *Broker) Locate(path string) (policy.Place, error) {
	d := b.workspace.Draft("mcp")
	defer b.discard("mcp")
	return d.Locate(path)
}
