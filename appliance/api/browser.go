package api

import (
	"context"
	"net/url"
	"time"
)

// SiteLogin is a site that the owner logged in to in a task's browser, and chose to stay logged in to.
type SiteLogin struct {
	Site string    `json:"site"`
	Kept time.Time `json:"kept"`
}

// SiteLogins lists the kept logins, by site.
func (c *Client) SiteLogins(ctx context.Context) ([]SiteLogin, error) {
	return get[[]SiteLogin](ctx, c.wire, "/api/logins")
}

// ForgetLogin deletes a site's kept login, and closes the pages that use it.
func (c *Client) ForgetLogin(ctx context.Context, site string) (SiteLogin, error) {
	return post[SiteLogin](ctx, c.wire, "/api/logins/forget?site="+url.QueryEscape(site), nil)
}
