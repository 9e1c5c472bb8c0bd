// Package provider carries requests to the configured model. It adds the key,
// counts the tokens and puts failures into plain words.
package provider

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/vault"
)

//go:embed presets.json
var presets []byte

// Presets returns the well-known providers.
func Presets() (list []api.Preset) {
	if err := json.Unmarshal(presets, &list); err != nil {
		panic(err)
	}
	return list
}

// Provider is whichever endpoint config.json names at the moment.
type Provider struct {
	Config    *config.Store
	Vault     *vault.Vault
	Transport http.RoundTripper
}

// Current returns the provider in use, or nil.
func (p *Provider) Current() *api.Provider {
	settings, _ := p.Config.Current() // the last good settings stay in force
	s := settings.Provider
	if preset, err := findPreset(s.Name); err == nil {
		s.BaseURL, s.Model = cmp.Or(s.BaseURL, preset.BaseURL), cmp.Or(s.Model, preset.Model)
	}
	if s.BaseURL == "" || s.Model == "" {
		return nil
	}
	return &api.Provider{Name: s.Name, BaseURL: s.BaseURL, Model: s.Model, HasKey: p.Vault.Get(keyName(s.BaseURL)) != ""}
}

// ErrUnset is the error for using a model before one is chosen.
func ErrUnset() error {
	return api.Conflict("no model is set up yet").WithHint("Choose one in the console, or run `factotum provider set`")
}

// keyName ties a key to the origin that it was given for, so that changing the
// address in config.json does not send the key elsewhere.
func keyName(baseURL string) string {
	u, err := url.Parse(baseURL)
	if err != nil {
		return ""
	}
	return "provider " + u.Scheme + "://" + policy.Endpoint(u)
}

// Set chooses the provider and stores its key.
func (p *Provider) Set(change api.ProviderChange) (api.Provider, error) {
	chosen, err := p.complete(change)
	if err != nil {
		return api.Provider{}, err
	}
	key, err := vault.Tidy(change.Key)
	if err != nil {
		return api.Provider{}, api.BadInput("%v", err)
	}
	if key != "" {
		if err := p.Vault.Set(keyName(chosen.BaseURL), key); err != nil {
			return api.Provider{}, err
		}
	}
	if err := p.Config.Set("Provider", chosen); err != nil {
		return api.Provider{}, err
	}
	if _, err := p.Config.Current(); err != nil {
		return api.Provider{}, err
	}
	return *p.Current(), nil
}

// complete fills in what a change leaves out, from its preset or from the
// provider in use.
func (p *Provider) complete(change api.ProviderChange) (config.Provider, error) {
	var base api.Preset
	if change.Name != "" {
		var err error
		if base, err = findPreset(change.Name); err != nil {
			return config.Provider{}, err
		}
	} else if current := p.Current(); current != nil && change.BaseURL == "" {
		base = api.Preset{Name: current.Name, BaseURL: current.BaseURL, Model: current.Model}
	}
	chosen := config.Provider{
		Name: base.Name, BaseURL: cmp.Or(change.BaseURL, base.BaseURL), Model: cmp.Or(strings.TrimSpace(change.Model), base.Model),
	}
	if chosen.BaseURL == "" || chosen.Model == "" {
		return chosen, api.BadInput("name a well-known provider, or give both a base URL and a model")
	}
	if err := config.CheckBaseURL(&chosen.BaseURL); err != nil {
		return chosen, api.BadInput("%v", err)
	}
	if text := chosen.BaseURL + " " + chosen.Model; p.Vault.ScrubPasted(text) != text {
		return chosen, api.BadInput("the address or the model's name holds a key, which would be stored unencrypted")
	}
	return chosen, nil
}

func findPreset(name string) (api.Preset, error) {
	plain := strings.NewReplacer(".", "", "-", "", " ", "")
	all := Presets()
	if i := slices.IndexFunc(all, func(p api.Preset) bool {
		return strings.EqualFold(plain.Replace(p.Name), plain.Replace(name))
	}); i >= 0 {
		return all[i], nil
	}
	var names []string
	for _, preset := range all {
		names = append(names, preset.Name)
	}
	return api.Preset{}, api.BadInput("that is not a well-known provider").
		WithHint("Use one of %s, or give a base URL and a model", strings.Join(names, ", "))
}

// Test asks the model for a word.
func (p *Provider) Test(ctx context.Context) api.Check {
	check := api.Check{Name: "provider", Health: api.Broken}
	current := p.Current()
	if current == nil {
		check.Detail, check.Fix = "no model is set up yet", "run `factotum provider set`"
		return check
	}
	began := time.Now()
	request := `{"stream":true,"messages":[{"role":"user","content":"Reply with the one word: ready"}]}`
	if _, err := p.Complete(ctx, []byte(request), func([]byte) error { return nil }); err != nil {
		check.Detail = err.Error()
		return check
	}
	check.Health = api.Healthy
	check.Detail = fmt.Sprintf("%s at %s answered in %v", current.Model, current.BaseURL, time.Since(began).Round(time.Millisecond))
	return check
}
