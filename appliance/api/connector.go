package api

import (
	"context"
	"net/url"
)

// Connection is a service, and the account with which the broker acts in it.
type Connection struct {
	Service   string `json:"service"`
	Connected bool   `json:"connected"`
	BaseURL   string `json:"base_url,omitempty"`
	User      string `json:"user,omitempty"`
	// Token goes to the broker, and never comes back.
	Token string `json:"token,omitempty"`
}

// Connections lists every supported service, once for each of its connections.
func (c *Client) Connections(ctx context.Context) ([]Connection, error) {
	return get[[]Connection](ctx, c.wire, "/api/connections")
}

// Connect stores a service's token.
func (c *Client) Connect(ctx context.Context, to Connection) (Connection, error) {
	return post[Connection](ctx, c.wire, "/api/connections", to)
}

// Disconnect forgets the tokens of a service or an address.
func (c *Client) Disconnect(ctx context.Context, name string) ([]Connection, error) {
	return post[[]Connection](ctx, c.wire, "/api/disconnect?name="+url.QueryEscape(name), nil)
}
