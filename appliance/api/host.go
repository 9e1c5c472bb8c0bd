package api

import (
	"context"
	"time"
)

// HostPhrase is what the owner types to turn host mode on.
const HostPhrase = "run commands on this machine"

// HostMode says whether tasks may ask to run commands outside any sandbox.
type HostMode struct {
	On    bool      `json:"on"`
	Until time.Time `json:"until,omitzero"`
	// Confined says that such commands are kept from Factotum and the blacklist.
	Confined bool `json:"confined"`
}

// HostConsent turns host mode on or, with no Phrase, off.
type HostConsent struct {
	Phrase string        `json:"phrase,omitempty"`
	For    time.Duration `json:"for,omitempty"`
}

// HostMode returns the state of host mode.
func (c *Client) HostMode(ctx context.Context) (HostMode, error) {
	return get[HostMode](ctx, c.wire, "/api/host-mode")
}

// HostWarning returns what the owner must read before turning host mode on.
func (c *Client) HostWarning(ctx context.Context) (string, error) {
	return get[string](ctx, c.wire, "/api/host-mode/warning")
}

// SetHostMode turns host mode on or off.
func (c *Client) SetHostMode(ctx context.Context, consent HostConsent) (HostMode, error) {
	return post[HostMode](ctx, c.wire, "/api/host-mode", consent)
}
