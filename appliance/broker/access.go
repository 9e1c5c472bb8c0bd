package broker

import (
	"github.com/factotum/factotum/appliance/access"
	"github.com/factotum/factotum/appliance/api"
)

func (b *Broker) access() access.File { return access.Of(b.config.Home()) }

// Access returns the outside origin at which the console answers.
func (b *Broker) Access() (api.Access, error) {
	terms, err := b.access().Terms()
	return api.Access{Origin: terms.Origin, Warning: api.AccessWarning}, err
}

// ApproveOrigin lets the console answer at one outside origin.
func (b *Broker) ApproveOrigin(change api.AccessChange) (api.Access, error) {
	origin, err := access.ParseOrigin(change.Origin)
	if err != nil {
		return api.Access{}, err
	}
	return b.changeAccess("allow", "Let the console answer at "+origin, func() error { return b.access().SetOrigin(origin) })
}

// RevokeOrigin takes that back, and ends the logins made there.
func (b *Broker) RevokeOrigin() (api.Access, error) {
	return b.changeAccess("revoke", "Let the console answer on this machine only", func() error { return b.access().SetOrigin("") })
}

// LogOutEverywhere ends every login.
func (b *Broker) LogOutEverywhere() (api.Access, error) {
	return b.changeAccess("logout", "Log out everywhere", b.access().LogOut)
}

// Invite returns a one-time login link for the outside origin.
func (b *Broker) Invite() (invitation api.Invitation, err error) {
	_, err = b.changeAccess("link", "Make a login link for the outside address", func() (err error) {
		invitation, err = b.access().Invite()
		return err
	})
	return invitation, err
}

func (b *Broker) changeAccess(verb, summary string, do func() error) (api.Access, error) {
	if err := b.ForOwner(api.AuditEntry{Tool: "access " + verb}, func() (string, error) { return summary, do() }); err != nil {
		return api.Access{}, err
	}
	return b.Access()
}
