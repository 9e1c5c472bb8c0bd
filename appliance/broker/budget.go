package broker

import (
	"context"
	"fmt"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/internal/amount"
)

// spend counts a call against the task's budget, pausing first if it is used up.
// A proxy's call counts only if it leaves a step.
func (c *call) spend(ctx context.Context) error {
	t := c.task
	for {
		limit := t.settings().Limits.TaskActions
		var pause *api.Request
		err := t.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
			used := s.Task.Actions - s.Task.Budget.Actions
			if used >= limit && s.Task.Call(c.ID) == nil && !conversation.IsReview(c.ID) {
				pause = budgetRequest(s.Task, amount.Of(limit, "action"), "Limits.TaskActions")
				return nil, nil
			}
			if c.caller != api.ByProxy {
				s.Task.Admit(api.Call{ID: c.ID, Parent: c.Parent, Tool: c.Tool})
			}
			return warning(used, s.Task.Actions-s.Task.Budget.Actions, limit, "action"), nil
		})
		if err != nil || pause == nil {
			return err
		}
		if err := t.pause(ctx, *pause); err != nil {
			return err
		}
	}
}

// checkpoint returns once the model may be asked again: the task has tokens
// left, and is not repeating a failure.
func (t *task) checkpoint(ctx context.Context) error {
	for {
		limit := t.settings().Limits.TaskTokens
		pause := conversation.Read(t.conversation, func(s *conversation.State) *api.Request {
			// After a restart on another day, the cap's request still waits for its answer.
			capped := slices.IndexFunc(s.Task.Pending, func(asked *conversation.Asked) bool { return asked.Tool == api.DailyCap })
			switch {
			case capped >= 0:
				return new(s.Task.Pending[capped].Request)
			case s.Task.Repeated != nil:
				return loopRequest(s.Task.Repeated)
			case s.Task.Tokens-s.Task.Budget.Tokens >= limit:
				return budgetRequest(s.Task, amount.Of(limit, "token"), "Limits.TaskTokens")
			}
			return nil
		})
		if pause == nil {
			return nil
		}
		if err := t.pause(ctx, *pause); err != nil {
			return err
		}
	}
}

// pause waits for the owner to let the task go on.
func (t *task) pause(ctx context.Context, r api.Request) error {
	answer, err := t.ask(ctx, r)
	if err == nil && !answer.Allow {
		return errStopped
	}
	return err
}

// count records what a request to the model used.
func (t *task) count(usage api.Usage) error {
	limit := t.settings().Limits.TaskTokens
	return t.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
		if usage == (api.Usage{}) {
			return nil, nil
		}
		used := s.Task.Tokens - s.Task.Budget.Tokens
		return append([]api.Step{{Usage: &usage}}, warning(used, used+usage.Input+usage.Output, limit, "token")...), nil
	})
}

// warning tells the owner when spending passes four fifths of a limit.
func warning(before, after, limit int, unit string) []api.Step {
	if before*5 >= limit*4 || after*5 < limit*4 {
		return nil
	}
	text := fmt.Sprintf("This task has used 80%% of its budget of %s.", amount.Of(limit, unit))
	return []api.Step{{Notice: &api.Notice{Text: text}}}
}

func budgetRequest(t *conversation.Task, budget, setting string) *api.Request {
	return &api.Request{
		Kind: api.Budget, Tool: "budget", Binding: fmt.Sprint("budget ", t.Budget),
		Summary: "The task has used its budget of " + budget + ". Continue with as much again, or abort?",
		Reasons: []string{"it reached " + setting},
	}
}

func loopRequest(r *api.Result) *api.Request {
	what := r.Tool
	if r.Summary != "" {
		what += " (" + r.Summary + ")"
	}
	return &api.Request{
		Kind: api.Question, Tool: r.Tool, Binding: "loop " + r.Call,
		Summary: fmt.Sprintf("%s failed twice with the same arguments: %s. What should be done differently?", what, r.Error),
		Reasons: []string{"the same action failed twice in the same way"},
	}
}
