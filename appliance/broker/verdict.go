package broker

import (
	"context"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/policy"
)

// authorize returns nil only if policy allows the action, or the owner did.
func (c *call) authorize(ctx context.Context) error {
	d, err := c.decide()
	if err != nil {
		return err
	}
	if d = c.askIfAskedBefore(d); d.Verdict == api.Ask {
		d = c.hooksOnRequest(ctx, d)
	}
	if d.Verdict == api.Ask {
		if d, err = c.consult(ctx, d); err != nil || c.due != nil { // an edited call is judged anew
			return err
		}
	}
	if err := c.auditVerdict(d); err != nil {
		return err
	}
	if d.Verdict != api.Allow {
		return fail(api.Refused, "refused: %s", strings.Join(d.Reasons, "; "))
	}
	return nil
}

// decide holds the conversation still, so that parallel calls cannot each take
// the last free link.
func (c *call) decide() (d policy.Decision, err error) {
	c.env.Config = c.task.settings()
	err = c.task.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
		d = policy.Decide(c.env.Action, c.facts(s), c.env.Config.Rules)
		if d.Link != "" {
			return []api.Step{{Link: &d.Link}}, nil
		}
		return nil, nil
	})
	return c.askIfHookDid(d), err
}

func (c *call) facts(s *conversation.State) policy.Facts {
	f := policy.Facts{
		Conversation: s.ID, Mode: s.Mode, Untrusted: len(s.Sources) > 0, Doubt: c.doubt(s.Task),
		Grants: c.task.grants.All(), OwnerHosts: s.OwnerHosts, Links: s.Links, Results: s.Results, Followed: s.Task.Followed,
	}
	f.HostMode = c.env.Action.Effect == api.Host && c.HostMode().On
	f.HostDesktop = c.env.Action.Effect == api.Control && c.task.HostDesktop().On
	if f.Mode == "" {
		f.Mode = c.env.Config.Mode
	}
	return c.unattended(f, s)
}

// unattended takes full access from a job's task, and lends it the grants that
// were approved with its instruction. It runs under the conversation's lock.
func (c *call) unattended(f policy.Facts, s *conversation.State) policy.Facts {
	job := s.Task.Job
	if job == nil {
		return f
	}
	f.Mode, f.Grants = api.AskMode, slices.Clip(f.Grants)
	for _, g := range c.task.grants.OfJob(job.ID, job.Seal) {
		g.Conversation = f.Conversation
		f.Grants = append(f.Grants, g)
	}
	return f
}

// doubt gives a reason why nothing but the owner may approve the call.
func (c *call) doubt(t *conversation.Task) string {
	switch c.env.Action.Effect {
	case api.Apply:
		return reviewDoubt(t)
	case api.Send:
		for _, earlier := range t.Calls {
			switch r := earlier.Result; {
			case r == nil || earlier.Started == nil || !c.repeats(r):
			case r.Outcome == api.Interrupted:
				return "the same request was cut short before, and may already have taken effect"
			case r.Outcome == api.Succeeded && t.Orphaned(earlier):
				return "the same request was already made, by a script or subagent that was then cut short"
			}
		}
	}
	return ""
}

// repeats reports whether a call is an earlier one again. In a service, other
// words to the same destination count too.
func (c *call) repeats(earlier *api.Result) bool {
	return earlier.Arguments == c.arguments || c.env.Action.Targets != nil && earlier.Target == c.task.brief(target(c.env.Action))
}

// reviewDoubt says why a draft must not apply by itself.
func reviewDoubt(t *conversation.Task) string {
	if _, previous := t.NextReview(); previous != nil && previous.Outcome == api.Errored {
		return "the last attempt failed: " + previous.Error
	}
	if t.Halted != nil {
		return "the task did not finish, so its changes may be incomplete"
	}
	return ""
}

// askIfHookDid makes a verdict ask if a hook did. It comes after policy, so that a
// hook can never turn a refusal into a question.
func (c *call) askIfHookDid(d policy.Decision) policy.Decision {
	switch {
	case c.hookAsks == nil || d.Verdict == api.Refuse:
		return d
	case d.Verdict == api.Allow:
		d.Reasons = nil
	}
	return policy.Decision{Verdict: api.Ask, Scopes: []api.Scope{api.Once}, Reasons: append(d.Reasons, c.hookAsks...)}
}

// askIfAskedBefore keeps a call that has asked to the owner's answer, which may be to do
// less or something else, even if policy has come to allow it over a restart.
func (c *call) askIfAskedBefore(d policy.Decision) policy.Decision {
	if d.Verdict != api.Allow || c.approved != nil {
		return d
	}
	if asked := c.asked(); asked == nil || asked.Kind == api.Question || asked.Answer != nil && asked.Answer.Withdrawn {
		return d
	}
	return policy.Decision{Verdict: api.Ask, Reasons: []string{"you were asked about this before"}}
}

func (c *call) auditVerdict(d policy.Decision) error {
	c.judged = true
	return c.task.record(api.AuditEntry{
		Task: c.task.id, Caller: c.caller, Call: c.ID, Tool: c.Tool, Verdict: d.Verdict,
		Summary: c.env.Action.Summary, Reasons: d.Reasons, Payload: c.arguments,
		Effect: c.env.Action.Effect, Destination: c.task.destination(c.env.Action),
	})
}
