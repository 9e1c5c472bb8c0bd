package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

// failure is an error that names the outcome of its call.
type failure struct {
	outcome api.Outcome
	message string
}

func (f failure) Error() string { return f.message }

func fail(outcome api.Outcome, format string, args ...any) error {
	return failure{outcome, fmt.Sprintf(format, args...)}
}

var errStopped = fail(api.Interrupted, "it was stopped before it had finished")

func outcomeOf(err error) api.Outcome {
	f, named := errors.AsType[failure](err)
	switch {
	case err == nil:
		return api.Succeeded
	case named:
		return f.outcome
	case errors.Is(err, tool.ErrUncertain):
		return api.Interrupted
	}
	return api.Errored
}

// finish scrubs, labels and records what came of a call, however it ended.
func (c *call) finish(ctx context.Context, result tool.Result, err error, panicked any) (tool.Result, error) {
	t := c.task
	switch {
	case panicked != nil:
		slog.Error("a tool panicked", "tool", c.Tool, "stack", t.vault.ScrubString(string(debug.Stack())))
		err = fmt.Errorf("a fault in Factotum: %v", panicked)
	case err != nil && ctx.Err() != nil:
		err = errStopped
	}
	result.Text, result.Source = t.vault.ScrubString(result.Text), t.brief(result.Source)
	r := &api.Result{
		Call: c.ID, Parent: c.Parent, Tool: t.brief(c.Tool), Arguments: c.arguments, Outcome: outcomeOf(err),
		Effect: c.env.Action.Effect, Summary: t.brief(c.env.Action.Summary), Target: t.brief(target(c.env.Action)),
		Source: result.Source, Tools: result.Tools, Skill: result.Skill, Narrows: result.Narrows,
		Applied: result.Applied, ExitCode: result.ExitCode, Picture: result.Picture,
	}
	c.result = r
	if err != nil {
		r.Error = t.brief(err.Error())
		err = failure{r.Outcome, r.Error}
	}
	if c.Parent == "" || c.orphan || c.caller == api.BySubagent && !c.continued {
		r.Text = c.fit(result)
	}
	if r.Note = c.editNote(); r.Note != "" && c.env.FromCode {
		t.remark(r.Note)
	}
	if c.Parent == "" && c.caller == api.ByAgent {
		t.passOnRemarks(r)
	}
	if !c.continued {
		r.Links = t.briefs(result.Links)
	}
	// If these fail the journal is closed or its disk is full, which the next
	// call finds before it does anything.
	_ = c.auditOutcome(r, result.Text)
	if !c.routine {
		_ = c.addStep(api.Step{Result: r})
	}
	return result, err
}

func (c *call) auditOutcome(r *api.Result, text string) error {
	if !c.judged {
		return c.auditVerdict(policy.Decision{Verdict: api.Refuse, Reasons: []string{r.Error}})
	}
	if r.Outcome == api.Refused && !c.begun {
		return nil
	}
	return c.task.record(api.AuditEntry{
		Task: c.task.id, Caller: c.caller, Call: c.ID, Tool: c.Tool, Outcome: r.Outcome,
		Summary: r.Summary, Payload: audit.Digest(text, r.Error), Effect: r.Effect, Destination: c.task.destination(c.env.Action),
	})
}

// target is what an action aims at, to tell a second attempt from another matter.
func target(a policy.Action) string {
	if a.Operation != "" {
		return a.Destination()
	}
	if a.URL != nil {
		return policy.Link(a.URL)
	}
	return a.Place.Real
}

// fit returns as much of a result as the model should read, and where the rest is.
func (c *call) fit(result tool.Result) string {
	text, limit := result.Text, c.env.Config.Limits.ResultCharacters
	if result.Page {
		limit = c.env.Config.Limits.PageCharacters
	}
	length := utf8.RuneCountInString(text)
	if length <= limit {
		return text
	}
	rest := ""
	if c.caller != api.ByOwner { // who was shown it all as it came
		name := c.env.Draft.Scratch() + "/" + c.ID + ".txt"
		rest = " All of it is in " + name + "."
		if _, err := c.env.Draft.WriteFile(name, strings.NewReader(text)); err != nil {
			rest = fmt.Sprintf(" It could not be saved: %v.", err)
		}
	}
	// Errors and totals come last, so the end is kept too.
	note := fmt.Sprintf("\n[… cut to fit: it has %d characters.%s]\n", length, rest)
	room := max(limit-len(note), limit/2)
	return head(text, room-room/5) + note + tail(text, room/5)
}
