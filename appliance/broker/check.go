package broker

import (
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
)

// noTask names a draft that nothing ever writes to.
const noTask = "policy-check"

// CheckCommand judges a script as a new conversation would, and runs nothing.
func (b *Broker) CheckCommand(script string) (api.CommandCheck, error) {
	settings, err := b.config.Current()
	if err != nil {
		return api.CommandCheck{}, errSettings(err)
	}
	described := command.Supposed(b.workspace.Draft(noTask), b.vault.ScrubString(script))
	return policy.Check(described, policy.Facts{Mode: settings.Mode, Grants: b.grants.All()}, settings.Rules), nil
}
