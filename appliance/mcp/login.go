package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/connector/account"
	"github.com/factotum/factotum/appliance/connector/oauth"
	"github.com/factotum/factotum/appliance/connector/table"
	"github.com/factotum/factotum/appliance/policy"
)

// service is that of the accounts that hold servers' logins.
const service = "mcp"

// signIn starts a login, and returns the address for the owner to open.
func (s *Servers) signIn(ctx context.Context, server api.MCPServer, c api.MCPChange) (string, error) {
	s.cancelLogin(server.Name)
	address, err := url.Parse(server.URL)
	if err != nil {
		return "", err
	}
	// The server names the addresses of its login, so a public one cannot name the owner's network.
	transport := s.Network.Guarded(func() []string {
		return append(slices.Clip(s.Config().Rules.AllowedEndpoints), policy.Endpoint(address))
	})
	if policy.IsPrivate(address) {
		transport = s.transport()
	}
	web := &http.Client{Transport: transport, Timeout: 30 * time.Second}
	found, err := discover(ctx, web, address, server.Challenge)
	if err != nil {
		return "", fmt.Errorf("%s asks for a login, and does not say how: %w. If it takes a token, give that with --token-stdin", server.Name, err)
	}
	old, keys, _ := s.Accounts.Get(service, server.Name)
	if c.ClientID == "" && old.Settings["own client"] == found.Issuer {
		c.ClientID, c.ClientSecret = old.Client.ID, keys.ClientSecret
	}
	login := account.Account{Service: service, Name: server.Name, BaseURL: server.URL, Settings: map[string]string{}, Client: &account.Client{
		ID: c.ClientID, AuthorizeURL: found.AuthorizationEndpoint, TokenURL: found.TokenEndpoint,
		Basic: !slices.Contains(found.TokenEndpointAuthMethodsSupported, "client_secret_post"),
	}}
	redirect := table.Redirect
	if c.ClientID != "" {
		login.Settings["own client"] = found.Issuer
	} else if redirect, c.ClientSecret, err = register(ctx, web, found, login.Client); err != nil {
		return "", fmt.Errorf("%w. Make an OAuth client there that returns to %s, and give it with --client-id", err, table.Redirect)
	}
	// A server that asks for more names only what is lacking.
	scopes := slices.Compact(slices.Sorted(slices.Values(append(strings.Fields(old.Settings["scope"]), found.scopes...))))
	login.Settings["scope"] = strings.Join(scopes, " ")
	resource := []oauth2.AuthCodeOption{oauth2.SetAuthURLParam("resource", found.resource)}
	order := oauth.Order{Client: login.Client.Config(c.ClientSecret), Transport: transport, Params: resource, Exchange: resource, Issuer: found.Issuer}
	order.Client.RedirectURL, order.Client.Scopes = redirect, scopes
	order.Keep = func(_ context.Context, token *oauth2.Token) error {
		_, err := s.change(server, func(server *api.MCPServer) error {
			server.Challenge, login.Expiry = "", token.Expiry
			return s.Accounts.Put(login, account.Keys{Token: token.AccessToken, Refresh: token.RefreshToken, ClientSecret: c.ClientSecret})
		})
		return err
	}
	started, err := oauth.Start(order)
	if err != nil {
		return "", err
	}
	s.logins.Store(server.Name, started)
	return started.URL, nil
}

// register has an authority make a client, which returns to a port that is free now.
func register(ctx context.Context, web *http.Client, a authority, client *account.Client) (redirect, secret string, err error) {
	if a.RegistrationEndpoint == "" {
		return "", "", fmt.Errorf("%s registers no clients by itself", a.Issuer)
	}
	probe, err := oauth.Listen("")
	if err != nil {
		return "", "", err
	}
	defer probe.Close()
	redirect = "http://" + probe.Addr().String() + "/callback"
	wanted := &oauthex.ClientRegistrationMetadata{
		ClientName: "Factotum", ApplicationType: "native", RedirectURIs: []string{redirect}, GrantTypes: []string{"authorization_code", "refresh_token"},
	}
	for _, method := range []string{"client_secret_basic", "client_secret_post", "none"} {
		if slices.Contains(a.TokenEndpointAuthMethodsSupported, method) {
			wanted.TokenEndpointAuthMethod = method
		}
	}
	made, err := oauthex.RegisterClient(ctx, a.RegistrationEndpoint, wanted, web)
	if err != nil {
		return "", "", fmt.Errorf("%s did not register a client: %.300v", a.Issuer, err.Error())
	}
	method := cmp.Or(made.TokenEndpointAuthMethod, wanted.TokenEndpointAuthMethod, "client_secret_basic")
	if client.ID, client.Basic = made.ClientID, method == "client_secret_basic"; method == "none" {
		return redirect, "", nil
	}
	return redirect, made.ClientSecret, nil
}

// EndLogin waits for the browser or, given an address, takes that as where it went.
func (s *Servers) EndLogin(ctx context.Context, name, address string) (err error) {
	login, ok := s.logins.Load(name)
	switch {
	case !ok:
		return api.NotFound("no login to %s is under way", name).WithHint("Review it again")
	case address == "":
		err = login.(*oauth.Login).Wait(ctx)
	default:
		err = login.(*oauth.Login).Paste(address)
	}
	switch {
	case errors.Is(err, oauth.ErrStray):
		return api.Conflict("%v", err)
	case err != nil:
		return api.BadInput("%v", err)
	}
	return nil
}

func (s *Servers) cancelLogin(name string) {
	if login, ok := s.logins.LoadAndDelete(name); ok {
		login.(*oauth.Login).Cancel()
	}
}

func (s *Servers) signOut(name string) error {
	if login, _, ok := s.Accounts.Get(service, name); ok {
		return s.Accounts.Remove(login)
	}
	return nil
}
