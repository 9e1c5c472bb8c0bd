// Package connector knows the services that the owner has connected, and adds
// their credentials to requests.
package connector

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/vault"
)

// services have the user names with which each takes a token over HTTPS.
var services = []api.Connection{
	{Service: "github", BaseURL: "https://github.com", User: "x-access-token"},
	{Service: "gitlab", BaseURL: "https://gitlab.com", User: "oauth2"},
	{Service: "git", User: "git"},
}

// prefix starts a token's name in the vault. The name holds all else that is
// known of the connection, so that no edit of a setting can redirect a token.
const prefix = "service "

func nameOf(c api.Connection) string { return prefix + c.Service + " " + c.BaseURL + " " + c.User }

// Connections is safe for concurrent use.
type Connections struct{ Vault *vault.Vault }

// Connected lists the connections.
func (cs Connections) Connected() (all []api.Connection) {
	for _, name := range cs.Vault.Names(prefix) {
		parts := strings.SplitN(name, " ", 4)
		all = append(all, api.Connection{Service: parts[1], Connected: true, BaseURL: parts[2], User: parts[3]})
	}
	return all
}

// List adds to Connected the services that have no connection.
func (cs Connections) List() []api.Connection {
	all := cs.Connected()
	for _, s := range services {
		if !slices.ContainsFunc(all, func(c api.Connection) bool { return c.Service == s.Service }) {
			all = append(all, api.Connection{Service: s.Service})
		}
	}
	return all
}

// Connect stores a token, in place of any other for the same address.
func (cs Connections) Connect(c api.Connection) (api.Connection, error) {
	i := slices.IndexFunc(services, func(s api.Connection) bool { return strings.EqualFold(s.Service, c.Service) })
	if i < 0 {
		return api.Connection{}, api.BadInput("that is not a supported service").WithHint("See `factotum connect list`")
	}
	token, err := vault.Tidy(c.Token)
	if err != nil || token == "" {
		return api.Connection{}, api.BadInput("%v", cmp.Or(err, errors.New("a token is needed")))
	}
	s := services[i]
	c = api.Connection{Service: s.Service, Connected: true, BaseURL: cmp.Or(c.BaseURL, s.BaseURL), User: cmp.Or(c.User, s.User)}
	if config.CheckBaseURL(&c.BaseURL) != nil || strings.Contains(c.BaseURL+c.User, token) {
		return api.Connection{}, api.BadInput("give the server's address, like https://git.example.com, with no password or token in it")
	}
	if c.BaseURL += "/"; strings.Contains(c.User, ":") {
		return api.Connection{}, api.BadInput("a user name cannot hold a colon")
	}
	for _, old := range cs.Connected() {
		if old.BaseURL == c.BaseURL {
			err = errors.Join(err, cs.Vault.Set(nameOf(old), ""))
		}
	}
	return c, errors.Join(err, cs.Vault.Set(nameOf(c), token))
}

// Disconnect forgets the tokens of a service, or the one for an address.
func (cs Connections) Disconnect(name string) (gone []api.Connection, err error) {
	for _, c := range cs.Connected() {
		if strings.EqualFold(c.Service, name) || c.BaseURL == strings.TrimSuffix(name, "/")+"/" {
			err = errors.Join(err, cs.Vault.Set(nameOf(c), ""))
			c.Connected = false
			gone = append(gone, c)
		}
	}
	if len(gone) == 0 {
		return nil, api.NotFound("nothing by that name is connected").WithHint("See `factotum connect list`")
	}
	return gone, err
}

// Covering returns the connection with the longest address that a URL lies under.
func (cs Connections) Covering(u *url.URL) (best api.Connection) {
	for _, c := range cs.Connected() {
		base, err := url.Parse(c.BaseURL)
		if err == nil && base.Scheme == u.Scheme && policy.Endpoint(base) == policy.Endpoint(u) &&
			strings.HasPrefix(u.Path, base.Path) && len(c.BaseURL) > len(best.BaseURL) {
			best = c
		}
	}
	return best
}

// Authorize adds the credential of the connection that covers a request.
func (cs Connections) Authorize(req *http.Request) {
	if c := cs.Covering(req.URL); c.Connected {
		req.SetBasicAuth(c.User, cs.Vault.Get(nameOf(c)))
	}
}
