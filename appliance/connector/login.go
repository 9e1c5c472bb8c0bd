package connector

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"

	"golang.org/x/oauth2"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/connector/account"
	"github.com/factotum/factotum/appliance/connector/oauth"
	"github.com/factotum/factotum/appliance/connector/table"
	"github.com/factotum/factotum/appliance/vault"
)

type login struct {
	*oauth.Login
	made api.Connection
}

// signIn starts a login, in place of any that is under way.
func (as *Accounts) signIn(s *table.Service, a account.Account, c api.Connection) (api.Connection, error) {
	client, secret, err := as.clientFor(s, a, c)
	if err != nil {
		return api.Connection{}, err
	}
	a.Client = &client
	l, order := new(login), oauth.Order{Client: client.Config(secret), Transport: as.engine.Fresh}
	order.Client.Scopes, order.Client.RedirectURL = s.OAuth.Scopes, cmp.Or(s.OAuth.Redirect, table.Redirect)
	for name, value := range s.OAuth.Params {
		order.Params = append(order.Params, oauth2.SetAuthURLParam(name, value))
	}
	order.Keep = func(ctx context.Context, token *oauth2.Token) (err error) {
		a.Expiry = token.Expiry
		l.made, err = as.keep(ctx, s, a, account.Keys{Token: token.AccessToken, Refresh: token.RefreshToken, ClientSecret: secret})
		return err
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	if as.login != nil {
		as.login.Cancel()
	}
	if l.Login, err = oauth.Start(order); err != nil {
		return api.Connection{}, api.Conflict("%v", err)
	}
	as.login = l
	return api.Connection{Service: a.Service, Account: a.Name, BaseURL: a.BaseURL, Login: l.URL}, nil
}

// clientFor returns the client that a request names, or else the account's own,
// or else that of another with the same vendor.
func (as *Accounts) clientFor(s *table.Service, a account.Account, c api.Connection) (client account.Client, secret string, err error) {
	if old, keys, _ := as.Get(a.Service, a.Name); c.ClientID == "" && old.Client != nil && old.BaseURL == a.BaseURL {
		return *old.Client, keys.ClientSecret, nil
	}
	client = account.Client{
		ID: strings.TrimSpace(c.ClientID), Basic: s.OAuth.Basic,
		AuthorizeURL: cmp.Or(c.AuthorizeURL, rebased(s, a, s.OAuth.Authorize)), TokenURL: cmp.Or(c.TokenURL, rebased(s, a, s.OAuth.Token)),
	}
	for _, other := range *as.All() {
		if client.ID == "" && !s.Imported && other.Client != nil && other.Client.TokenURL == client.TokenURL {
			_, keys, _ := as.Get(other.Service, other.Name)
			return *other.Client, keys.ClientSecret, nil
		}
	}
	switch secret, err = vault.Tidy(c.ClientSecret); {
	case err != nil:
		err = api.BadInput("the client's secret: %v", err)
	case client.ID == "":
		err = api.BadInput("%s needs %s", s.Title, strings.TrimPrefix("its "+s.Token+" or the id of your OAuth client", "its  or "))
	case cmp.Or(config.CheckBaseURL(new(client.AuthorizeURL)), config.CheckBaseURL(new(client.TokenURL))) != nil:
		err = api.BadInput("the addresses for signing in must start with https://, and have no password or query")
	}
	return client, secret, err
}

// rebased moves one of the vendor's addresses to the owner's own server, if the account is there.
func rebased(s *table.Service, a account.Account, address string) string {
	u, err := url.Parse(address)
	if err != nil || a.BaseURL == s.URL || s.Imported {
		return address
	}
	return a.BaseURL + strings.TrimPrefix(u.Path, "/")
}

// EndLogin waits for the browser, or takes the address that it was sent to.
func (as *Accounts) EndLogin(ctx context.Context, end api.LoginEnd) (_ api.Connection, err error) {
	as.mu.Lock()
	l := as.login
	as.mu.Unlock()
	switch {
	case l == nil || l.URL != end.Login:
		return api.Connection{}, api.NotFound("that login is over").WithHint("Connect again")
	case end.Address != "":
		err = l.Paste(end.Address)
	default:
		err = l.Wait(ctx)
	}
	switch {
	case errors.Is(err, oauth.ErrStray):
		return api.Connection{}, api.Conflict("%v", err)
	case err != nil:
		return api.Connection{}, api.BadInput("%v", err)
	}
	return l.made, nil
}
