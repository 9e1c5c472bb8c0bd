package broker

import (
	"cmp"
	"errors"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

// record adds an entry to the audit log.
func (b *Broker) record(e api.AuditEntry) error {
	e.Tool, e.Summary, e.Reasons = b.brief(e.Tool), b.brief(e.Summary), b.briefs(e.Reasons)
	return b.audit.Record(e)
}

// recordOnDisk is record for what must be in the log before it happens.
func (b *Broker) recordOnDisk(e api.AuditEntry) error {
	return errors.Join(b.record(e), b.journal.Sync())
}

// brief makes a text fit for a log or a list: without keys, and not too long.
func (b *Broker) brief(text string) string { return clip(b.vault.ScrubString(text), 1000) }

func (b *Broker) briefs(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = b.brief(text)
	}
	return texts
}

// WithoutKeys removes from a text both the vault's keys and whatever has the shape of one.
func (b *Broker) WithoutKeys(text string) string { return b.vault.ScrubPasted(text) }

// destination is where an action sends data, if it does. Unlike a grant's, it
// tells one package registry from another.
func (b *Broker) destination(a policy.Action) string {
	if a.Operation != "" {
		return b.brief(a.Destination())
	}
	if a.URL == nil {
		return ""
	}
	return b.brief(cmp.Or(a.Repository, policy.Host(a.URL)))
}

// ForOwner does something that only the owner can ask for, with an entry in
// the audit log before it and one after.
func (b *Broker) ForOwner(e api.AuditEntry, do func() (summary string, err error)) error {
	e.Caller = api.ByOwner
	before := e
	before.Verdict, before.Reasons = api.Allow, []string{"you asked for it"}
	if err := errors.Join(b.record(before), b.journal.Sync()); err != nil {
		return err
	}
	summary, err := do()
	return errors.Join(err, b.recordOutcome(e, summary, err), b.journal.Sync())
}

func (b *Broker) recordOutcome(e api.AuditEntry, summary string, failure error) error {
	if e.Summary, e.Outcome = summary, outcomeOf(failure); failure != nil {
		e.Summary = failure.Error()
	}
	return b.record(e)
}
