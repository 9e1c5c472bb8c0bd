package broker

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/policy"
)

// request binds an answer to this one call and all that it would do. Reading a
// site and typing into it are the exceptions: each asks once for the host and the task.
func (c *call) request(d policy.Decision) api.Request {
	a, scrub := c.env.Action, c.task.vault.ScrubString
	r := api.Request{
		Kind: api.Approval, Summary: scrub(a.Summary), Preview: scrub(a.Preview), Reasons: c.task.briefs(d.Reasons),
		Scopes: d.Scopes, Effect: a.Effect, Destination: a.Destination(), Operation: a.Service(),
		Binding: audit.Digest(c.ID, c.arguments, a.Summary, a.Preview, a.Place.Real, a.Seal),
	}
	if a.Effect != api.Browse { // whose answer covers other calls too
		r.Editable = c.editable
	}
	if a.URL != nil && strings.Contains(a.URL.Hostname(), "xn--") {
		name, _ := idna.Punycode.ToUnicode(a.URL.Hostname()) // what cannot be decoded stays as it is
		r.Reasons = append(r.Reasons, "its host has letters that may only look familiar: it reads as "+name)
	}
	if a.Script != nil {
		r.Preview, r.Remembers = scrub(showScript(a.Script)), d.Remembers
	}
	switch {
	case a.Effect == api.Browse && c.hookAsks == nil:
		r.Binding = "browse " + r.Destination
		r.Reasons = append(r.Reasons, "approving lets this task read "+r.Destination)
	case a.Effect == api.Type && c.hookAsks == nil:
		r.Binding = "type " + r.Destination
		r.Reasons = append(r.Reasons, "approving lets this task type into the pages of "+r.Destination+"; submitting asks again")
	case a.Tier != nil:
		r.Tier, r.Tiers, r.Binding = a.Tier, api.Tiers, audit.Digest(c.ID, c.arguments, a.Seal)
	case a.Effect == api.Apply:
		r.Kind = api.Review
		for _, change := range a.Changes {
			change.Path, change.Diff, change.Note = c.shownPath(change.Path), scrub(change.Diff), scrub(change.Note)
			change.CalledOut = policy.Governs(change.Path) || policy.Governs(change.From) || strings.HasPrefix(change.Path, "/")
			change.Needs = slices.Clone(change.Needs)
			for i, name := range change.Needs {
				change.Needs[i] = c.shownPath(name)
			}
			r.Changes = append(r.Changes, change)
		}
	}
	return r
}

// showScript puts what the broker says ahead of the script, so that none of the script can pass for it.
func showScript(s *policy.Script) string {
	var head string
	if s.Folder != "." {
		head += fmt.Sprintf("In the folder %q\n", s.Folder)
	}
	if len(s.Args) > 0 {
		head += fmt.Sprintf("With the arguments %q\n", s.Args)
	}
	if parsed := s.Parsed(); parsed != "" {
		head += "Commands, as parsed:\n  " + strings.ReplaceAll(parsed, "\n", "\n  ") + "\n"
	}
	if head == "" {
		return s.Text
	}
	return head + "\nThe whole " + string(s.Kind) + ":\n" + s.Text
}
