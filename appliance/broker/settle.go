package broker

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/internal/amount"
)

// settle deals with the calls that an earlier broker left unfinished. Nothing
// with an effect is done twice: a call that had started is closed as
// interrupted, and one that a script was waiting on is performed alone.
func (t *task) settle(ctx context.Context) error {
	orphans := conversation.Read(t.conversation, func(s *conversation.State) (orphans []api.Call) {
		for _, c := range s.Task.Calls {
			if c.Parent != "" && c.Asked != nil && c.Result == nil && (c.Started == nil || repeatable(c)) {
				orphans = append(orphans, *c.Asked.Call)
			}
		}
		return orphans
	})
	var running sync.WaitGroup
	for _, orphan := range orphans {
		running.Go(func() {
			c := t.newCall(api.BySandbox, orphan)
			c.orphan, c.env.FromCode = true, false
			_, _ = c.run(ctx) // its result is recorded
		})
	}
	running.Wait()
	return t.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
		return t.cutShort(s.Task, "Factotum stopped while this was running. It was not run again", func(c *conversation.Call) bool {
			return c.Parent != "" || c.Started != nil && !repeatable(c)
		})
	})
}

func repeatable(c *conversation.Call) bool {
	return c.Started.Effect == api.Read || c.Started.Effect == api.Tell
}

// abandon closes whatever a turn that was cut short left open.
func (t *task) abandon(s *conversation.State) ([]api.Step, error) {
	for _, c := range s.Task.Unfinished() {
		s.Task.Admit(c)
	}
	steps, err := t.cutShort(s.Task, "the task was stopped before this was done", func(*conversation.Call) bool { return true })
	return append(steps, withdraw(s.Task, func(r *api.Request) bool { return r.Kind != api.Review })...), err
}

// cutShort returns the steps that close the unfinished calls that match.
func (t *task) cutShort(task *conversation.Task, reason string, matches func(*conversation.Call) bool) (steps []api.Step, err error) {
	for _, c := range slices.Backward(task.Calls) { // a script's calls before the script
		if c.Result != nil || conversation.IsReview(c.ID) || !matches(c) {
			continue
		}
		r := &api.Result{Call: c.ID, Parent: c.Parent, Tool: c.Tool, Outcome: api.Interrupted, Error: reason}
		if c.Started != nil {
			r.Effect, r.Summary, r.Arguments = c.Started.Effect, c.Started.Summary, c.Started.Arguments
			r.Error += ", and may have taken effect in part or in whole"
			r.Text, r.Source = progress(task, c.ID)
		}
		if err := t.record(auditEntry(t.id, r)); err != nil {
			return nil, err
		}
		steps = append(steps, api.Step{Result: r})
	}
	return steps, nil
}

// progress tells the model how far an interrupted script had come.
func progress(task *conversation.Task, script string) (text, source string) {
	const most = 50
	var lines []string
	for _, c := range task.Calls {
		switch {
		case c.Parent != script:
		case c.Result != nil:
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("- %s: %s. %s\n%s", c.Result.Summary, c.Result.Outcome, c.Result.Error, c.Result.Text)))
		case c.Started != nil:
			lines = append(lines, "- "+c.Started.Summary+": started, outcome unknown")
		}
	}
	if len(lines) == 0 {
		return "", ""
	}
	heading := fmt.Sprintf("It had made %s. The latest:\n", amount.Of(len(lines), "call"))
	return heading + strings.Join(lines[max(0, len(lines)-most):], "\n"), "the calls of an interrupted script or subagent"
}

// auditEntry records an outcome that the broker found, and no call reported.
func auditEntry(task string, r *api.Result) api.AuditEntry {
	return api.AuditEntry{Task: task, Caller: api.ByBroker, Call: r.Call, Tool: r.Tool, Outcome: r.Outcome, Summary: r.Summary}
}
