package broker

import (
	"errors"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// Grants lists the standing approvals.
func (b *Broker) Grants() []api.Grant { return b.grants.All() }

// Revoke ends a grant.
func (b *Broker) Revoke(id string) (grant api.Grant, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "grants revoke"}, func() (_ string, err error) {
		grant, err = b.grants.Revoke(id)
		return "Revoke " + id, err
	})
	return grant, err
}

func (b *Broker) revokeAll(matches func(api.Grant) bool) (err error) {
	for _, g := range b.grants.All() {
		if matches(g) {
			_, errRevoke := b.grants.Revoke(g.ID)
			err = errors.Join(err, errRevoke)
		}
	}
	return err
}

// RevokeOperations ends the grants for the tools whose names begin so.
func (b *Broker) RevokeOperations(prefix string) error {
	return b.revokeAll(func(g api.Grant) bool { return strings.HasPrefix(g.Destination, prefix) })
}

// covered returns the answers to a task's waiting requests that a grant approves.
// One that the owner may have objected to is left for them.
func covered(t *conversation.Task, g api.Grant, except string) (steps []api.Step) {
	for _, asked := range t.Pending {
		if asked.ID != except && !asked.Disputed && g.Answers(asked.Request) {
			steps = append(steps, api.Step{Answer: &api.Answer{Request: asked.ID, Allow: true, Scope: g.Scope}})
		}
	}
	return steps
}

// extend lets a new grant answer the requests that wait in other conversations.
func (b *Broker) extend(g api.Grant) {
	for _, th := range b.active() {
		answered := false
		// A request that cannot be answered now stays for the owner to answer.
		_ = th.Commit(func(s *conversation.State) ([]api.Step, error) {
			steps := covered(s.Task, g, "")
			answered = len(steps) > 0
			return steps, nil
		})
		if answered {
			b.wake(th)
		}
	}
}
