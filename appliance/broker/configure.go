package broker

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/config"
)

// Settings returns the owner's settings beside those in force.
func (b *Broker) Settings() (api.Settings, error) {
	current, problem := b.config.Current()
	own, errOwn := json.Marshal(current.Own)
	inForce, errInForce := json.Marshal(current.Settings)
	home := b.config.Home()
	s := api.Settings{File: home.ConfigFile(), Own: own, InForce: inForce, Blacklist: home.BuiltInBlacklist(), Zone: b.Zone().String()}
	if problem != nil {
		s.Problem, s.Line = b.WithoutKeys(problem.Error()), b.brief(b.WithoutKeys(b.config.FaultyLine()))
	}
	for _, name := range config.SwitchableTools() {
		if t := b.tool(name); t != nil {
			s.Tools = append(s.Tools, api.ToolSwitch{Name: name, Description: t.Description})
		}
	}
	return s, errors.Join(errOwn, errInForce)
}

// ChangeSettings makes all of some changes to config.json, or none.
func (b *Broker) ChangeSettings(changes []api.SettingChange) (api.Settings, error) {
	for _, change := range changes {
		if text := change.Key + " " + string(change.Value); b.WithoutKeys(text) != text {
			return api.Settings{}, errHoldsKey()
		}
	}
	err := b.ForOwner(api.AuditEntry{Tool: "settings"}, func() (string, error) {
		made, err := b.config.Change(changes)
		return strings.Join(made, "; "), err
	})
	if err != nil {
		return api.Settings{}, err
	}
	return b.Settings()
}

func errHoldsKey() error { return api.BadInput("that holds a key, which would be stored unencrypted") }

// Hooks returns the hooks in force, and the text of the owner's own.
func (b *Broker) Hooks() (api.Hooks, error) {
	file := b.config.Home().HooksFile()
	text, err := config.ReadFile(file)
	if err != nil {
		return api.Hooks{}, api.Conflict("%v", err)
	}
	hooks := api.Hooks{InForce: []string{}, File: file, Text: b.vault.ScrubString(string(text)), Hash: audit.Digest(string(text))}
	for _, h := range b.hooks.Trusted().Hooks {
		hooks.InForce = append(hooks.InForce, b.vault.ScrubString(h.String()))
	}
	return hooks, nil
}

// ChangeHooks replaces the owner's hooks.json. What is in force stays until it is trusted.
func (b *Broker) ChangeHooks(change api.HooksChange) (api.Hooks, error) {
	if b.WithoutKeys(change.Text) != change.Text {
		return api.Hooks{}, errHoldsKey()
	}
	err := b.ForOwner(api.AuditEntry{Tool: "hooks edit", Payload: audit.Digest(change.Text)}, func() (string, error) {
		return "Edit hooks.json", b.config.Rewrite(b.config.Home().HooksFile(), func(text []byte) ([]byte, error) {
			if audit.Digest(string(text)) != change.Hash {
				return nil, api.Conflict("hooks.json was edited meanwhile, so nothing was saved").WithHint("Copy your text, and reload to see the other")
			}
			if b.vault.ScrubString(string(text)) != string(text) {
				return nil, api.Conflict("hooks.json holds a key that is not shown here, so edit the file itself")
			}
			if _, _, err := config.ParseHooks([]byte(change.Text)); err != nil {
				return nil, api.BadInput("%v", err)
			}
			return []byte(change.Text), nil
		})
	})
	if err != nil {
		return api.Hooks{}, err
	}
	return b.Hooks()
}

// Keys says which providers' addresses have a key.
func (b *Broker) Keys() []api.ProviderKey { return b.provider.Keys() }

// SetKey stores a provider's key, in place of any other.
func (b *Broker) SetKey(change api.KeyChange) ([]api.ProviderKey, error) {
	err := b.ForOwner(api.AuditEntry{Tool: "keys set"}, func() (string, error) {
		return "Store a key for " + change.Address, b.provider.SetKey(change)
	})
	return b.Keys(), err
}

// RemoveKey forgets a provider's key.
func (b *Broker) RemoveKey(address string) ([]api.ProviderKey, error) {
	err := b.ForOwner(api.AuditEntry{Tool: "keys remove"}, func() (string, error) {
		return "Remove the key for " + address, b.provider.RemoveKey(address)
	})
	return b.Keys(), err
}
