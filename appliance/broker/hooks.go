package broker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/hook"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
)

const (
	// hookSource labels a hook's words, which may quote any file.
	hookSource = "the output of a hook"
	// onlyOwner ends the reasons of each request that a hook made.
	onlyOwner = "neither a grant nor full access answers for you when a hook asks"
)

func (t *task) newHookRunner() *hook.Runner {
	return &hook.Runner{
		Draft:      t.draft,
		NewScratch: func() *workspace.Draft { return t.workspace.Draft(journal.NewID("task")) },
		Start: func(ctx context.Context, o hook.Order) (hook.Sandbox, error) {
			return t.hookSandbox(ctx, t.settings(), o)
		},
	}
}

// hooked reports whether any hook is for an event. With none, nothing else here costs anything.
func (t *task) hooked(event hook.Event, tool string) bool {
	return t.hooks.Trusted().For(event, tool) != nil
}

func (t *task) runHooks(ctx context.Context, in hook.Input) hook.Answer {
	in.Session, in.Task = t.conversation.ID, t.id
	a := t.hookRunner.Run(ctx, t.hooks.Trusted(), in)
	a.Reason = t.brief(a.Reason)
	return a
}

func (c *call) runHooks(ctx context.Context, in hook.Input) hook.Answer {
	in.Tool, in.Caller, in.Args, in.Action = c.Tool, string(c.caller), c.Args, c.env.Action
	if c.caller == api.ByBroker {
		defer c.task.hookRunner.Rest() // a review may wait for days
	}
	a := c.task.runHooks(ctx, in)
	if a.Verdict == api.Refuse {
		c.Label(hookSource)
	}
	return a
}

// hooksBefore lets hooks block a call, or have it ask whatever policy says.
func (c *call) hooksBefore(ctx context.Context) error {
	if c.task.hooked(hook.PreToolUse, c.Tool) {
		switch a := c.runHooks(ctx, hook.Input{Event: hook.PreToolUse}); a.Verdict {
		case api.Refuse:
			return fail(api.Refused, "refused: %s", a.Reason)
		case api.Ask:
			c.hookAsks = []string{a.Reason, onlyOwner}
		}
	}
	// After a restart the owner's answer counts, whatever the hooks say now.
	if asked := c.asked(); asked != nil && slices.Contains(asked.Reasons, onlyOwner) && c.hookAsks == nil {
		c.hookAsks = []string{onlyOwner}
	}
	if c.hookAsks != nil && c.Tool != applyDraft {
		c.env.Action.Preview = cmp.Or(c.env.Action.Preview, c.Args)
	}
	return nil
}

// hooksOnRequest lets hooks refuse a request that the owner has yet to see.
func (c *call) hooksOnRequest(ctx context.Context, d policy.Decision) policy.Decision {
	if !c.task.hooked(hook.PermissionRequest, c.Tool) || c.task.hasAsked(c.request(d).Binding) {
		return d
	}
	if a := c.runHooks(ctx, hook.Input{Event: hook.PermissionRequest, Reasons: c.task.briefs(d.Reasons)}); a.Verdict == api.Refuse {
		return policy.Decision{Verdict: api.Refuse, Reasons: []string{a.Reason}}
	}
	return d
}

// hooksAfter shows hooks what came of a call. It is too late to stop it, so what
// they say goes to the record, the owner and the model.
func (c *call) hooksAfter(ctx context.Context, result tool.Result, failed error) {
	t := c.task
	if !t.hooked(hook.PostToolUse, c.Tool) {
		return
	}
	response := &hook.Response{Text: t.vault.ScrubString(result.Text), ExitCode: result.ExitCode}
	if failed != nil {
		response.Error = t.brief(failed.Error())
	}
	a := c.runHooks(ctx, hook.Input{Event: hook.PostToolUse, Response: response})
	if a.Verdict == api.Allow || ctx.Err() != nil {
		return
	}
	remark := "After “" + t.brief(c.env.Action.Summary) + "”, " + a.Reason
	// As in finish, the next call reports a journal that fails.
	_ = t.record(api.AuditEntry{Task: t.id, Caller: api.ByBroker, Call: c.ID, Tool: string(hook.PostToolUse), Summary: remark})
	_ = t.conversation.Record(conversation.Add(api.Step{Notice: &api.Notice{Text: remark}}))
	t.remark(remark)
}

// remark keeps a text for the next result that the model reads.
func (t *task) remark(text string) {
	t.remarking.Lock()
	defer t.remarking.Unlock()
	t.remarks = append(t.remarks, text)
}

// passOnRemarks adds what hooks said, of a call or of those that its code made,
// to a result that the model reads.
func (t *task) passOnRemarks(r *api.Result) {
	const most = 10
	t.remarking.Lock()
	defer t.remarking.Unlock()
	if len(t.remarks) > 0 {
		r.Text = strings.TrimSpace(r.Text + "\n\n" + strings.Join(t.remarks[max(0, len(t.remarks)-most):], "\n"))
		r.Source, t.remarks = cmp.Or(r.Source, hookSource), nil
	}
}

// gate lets hooks halt a task at its start or its end.
func (t *task) gate(ctx context.Context, event hook.Event) error {
	if !t.hooked(event, "") {
		return nil
	}
	answer := conversation.Read(t.conversation, func(s *conversation.State) string { return s.Task.Answer })
	a := t.runHooks(ctx, hook.Input{Event: event, Answer: answer})
	if a.Verdict == api.Allow || ctx.Err() != nil {
		return ctx.Err()
	}
	return errors.Join(errors.New(a.Reason),
		t.record(api.AuditEntry{Task: t.id, Caller: api.ByBroker, Tool: string(event), Verdict: api.Refuse, Reasons: []string{a.Reason}}))
}
