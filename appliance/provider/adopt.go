package provider

import (
	"errors"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/vault"
)

// Adopt stores a key from elsewhere for a preset's address, and reports whether
// it is new. It neither replaces a key nor chooses the provider.
func (p *Provider) Adopt(name, key string) (preset api.Preset, added bool, err error) {
	if preset, err = findPreset(name); err != nil {
		return preset, false, errors.New("it is not for a well-known provider; set it with `factotum provider set --base-url URL --model NAME --key-stdin`")
	}
	if key, err = vault.Tidy(key); err != nil {
		return preset, false, err
	}
	switch p.Vault.Get(keyName(preset.BaseURL)) {
	case key:
		return preset, false, nil
	case "":
		return preset, true, p.Vault.Set(keyName(preset.BaseURL), key)
	}
	return preset, false, errors.New("another key is stored for " + preset.Title + ", and stays")
}
