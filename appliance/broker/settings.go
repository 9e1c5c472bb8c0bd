package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/provider"
)

// Setup returns what the owner needs to see before the first task.
func (b *Broker) Setup() api.Setup {
	settings, problem := b.config.Current()
	setup := api.Setup{
		Provider: b.provider.Current(), Others: []api.Provider{}, Presets: provider.Presets(), Mode: settings.Mode,
		Workspace: b.workspace.Root(), ReferenceSites: settings.Rules.ReferenceSites,
	}
	for _, role := range api.ModelRoles()[1:] {
		if other := b.provider.For(role); other != nil {
			setup.Others = append(setup.Others, *other)
		} else if problem == nil && setup.Provider != nil && b.provider.Meant(role) {
			problem = fmt.Errorf("there is no %s model: in config.json it needs a Model, and a BaseURL or a Name from `factotum provider list`", role)
		}
	}
	if problem != nil {
		setup.Problem = problem.Error()
	}
	return setup
}

// SetProvider chooses the model endpoint and stores its key.
func (b *Broker) SetProvider(change api.ProviderChange) (chosen api.Provider, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "provider set"}, func() (_ string, err error) {
		chosen, err = b.provider.Set(change)
		return chosen.String() + ", as the " + string(chosen.Role) + " model", err
	})
	return chosen, err
}

// UnsetProvider leaves a role without a model.
func (b *Broker) UnsetProvider(role api.ModelRole) error {
	return b.ForOwner(api.AuditEntry{Tool: "provider unset"}, func() (string, error) {
		return "No " + string(role) + " model", b.provider.Unset(role)
	})
}

// TestProvider asks the main model for a word.
func (b *Broker) TestProvider(ctx context.Context) api.Check { return b.TestRole(ctx, api.MainRole) }

// TestRole tries the model that has a role. Its few tokens are counted, but not held to the cap.
func (b *Broker) TestRole(ctx context.Context, role api.ModelRole) (check api.Check) {
	err := b.ForOwner(api.AuditEntry{Tool: "provider test"}, func() (_ string, err error) {
		var usage api.Usage
		if check, usage = b.provider.Test(ctx, role); check.Health != api.Healthy {
			err = errors.New(check.Detail)
		}
		return check.Detail, errors.Join(err, b.spending.Add("test", "", usage))
	})
	if err != nil {
		check.Name, check.Health, check.Detail = cmp.Or(check.Name, "provider"), api.Broken, err.Error()
	}
	return check
}

// TryProvider asks the model that a change would choose for a word, and stores nothing.
func (b *Broker) TryProvider(ctx context.Context, change api.ProviderChange) (check api.Check, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "provider try"}, func() (string, error) {
		tried, usage, err := b.provider.Try(ctx, change)
		check = tried
		return "Try a model before it is chosen: " + string(check.Health), errors.Join(err, b.spending.Add("test", "", usage))
	})
	return check, err
}

// Models lists the models of the provider that a change would choose.
func (b *Broker) Models(ctx context.Context, of api.ProviderChange) (models []string, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "provider models"}, func() (address string, err error) {
		address, models, err = b.provider.Models(ctx, of)
		if failure, ok := errors.AsType[*api.ModelError](err); ok {
			err = api.Conflict("%s", failure.Message)
		}
		return "List the models at " + address, err
	})
	return models, err
}

// LocalProvider looks for a running Ollama.
func (b *Broker) LocalProvider(ctx context.Context) (local api.LocalProvider, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "provider local"}, func() (string, error) {
		local = b.provider.Local(ctx)
		return "Look for Ollama at " + local.BaseURL, nil
	})
	return local, err
}
