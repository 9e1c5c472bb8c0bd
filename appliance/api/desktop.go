package api

import (
	"context"
	"time"
)

// DesktopPhrase is what the owner types to let tasks ask for the host's desktop.
const DesktopPhrase = "control this desktop"

// HostDesktop says whether tasks may ask to control the host's desktop, and which.
type HostDesktop struct {
	On    bool      `json:"on"`
	Until time.Time `json:"until,omitzero"`
	XDisplay
}

// XDisplay names an X11 display of this machine, as DISPLAY and XAUTHORITY do.
type XDisplay struct {
	Display   string `json:"display,omitempty"`
	Authority string `json:"authority,omitempty"`
}

// DesktopConsent turns HostDesktop on or, if it is empty, off. With no Display, it is for the broker's own.
type DesktopConsent struct {
	HostConsent
	XDisplay
}

// HostDesktop returns the consent in force.
func (c *Client) HostDesktop(ctx context.Context) (HostDesktop, error) {
	return get[HostDesktop](ctx, c.wire, "/api/host-desktop")
}

// DesktopWarning returns what the owner must read before they consent.
func (c *Client) DesktopWarning(ctx context.Context) (string, error) {
	return get[string](ctx, c.wire, "/api/host-desktop/warning")
}

// SetHostDesktop gives the consent, or takes it back.
func (c *Client) SetHostDesktop(ctx context.Context, consent DesktopConsent) (HostDesktop, error) {
	return post[HostDesktop](ctx, c.wire, "/api/host-desktop", consent)
}
