package broker

import (
	"context"
	"errors"
	"iter"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/provider"
)

// Setup returns what the owner needs to see before the first task.
func (b *Broker) Setup() api.Setup {
	settings, problem := b.config.Current()
	setup := api.Setup{
		Provider: b.provider.Current(), Presets: provider.Presets(), Mode: settings.Mode,
		Workspace: b.workspace.Root(), ReferenceSites: settings.Rules.ReferenceSites,
	}
	if problem != nil {
		setup.Problem = problem.Error()
	}
	return setup
}

// SetProvider chooses the model endpoint and stores its key.
func (b *Broker) SetProvider(change api.ProviderChange) (chosen api.Provider, err error) {
	err = b.forOwner(api.AuditEntry{Tool: "provider set"}, func() (_ string, err error) {
		chosen, err = b.provider.Set(change)
		return chosen.Model + " at " + chosen.BaseURL, err
	})
	return chosen, err
}

// TestProvider asks the model for a word.
func (b *Broker) TestProvider(ctx context.Context) (check api.Check) {
	err := b.forOwner(api.AuditEntry{Tool: "provider test"}, func() (string, error) {
		if check = b.provider.Test(ctx); check.Health != api.Healthy {
			return check.Detail, errors.New(check.Detail)
		}
		return check.Detail, nil
	})
	if err != nil {
		check.Name, check.Health, check.Detail = "provider", api.Broken, err.Error()
	}
	return check
}

// Grants lists the standing approvals.
func (b *Broker) Grants() []api.Grant { return b.grants.All() }

// Revoke ends a grant.
func (b *Broker) Revoke(id string) (grant api.Grant, err error) {
	err = b.forOwner(api.AuditEntry{Tool: "grants revoke"}, func() (_ string, err error) {
		grant, err = b.grants.Revoke(id)
		return "Revoke " + id, err
	})
	return grant, err
}

// Audit yields the audit log, oldest first.
func (b *Broker) Audit() iter.Seq2[api.AuditEntry, error] { return b.audit.Entries() }

// VerifyAudit checks the audit log's chain.
func (b *Broker) VerifyAudit() api.AuditReport { return b.audit.Verify() }
