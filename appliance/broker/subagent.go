package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/tool"
)

// A subagent is to its task what a script is: its calls are the task's, with
// the same draft, labels, grants and budget, and it is never started again
// after a crash. Only its exchange with the model is its own.

func (c *call) Delegate(ctx context.Context, role, brief string) (result tool.Result, err error) {
	t := c.task
	ch := newChannel(ctx, t)
	ch.log, ch.parent, ch.roles = conversation.Aside(), c.ID, append(slices.Clip(c.Roles), role)
	defer ch.close()
	said, seen := t.saidAfter(0)
	steps := slices.Concat([]api.Step{begin(brief, false)}, said, []api.Step{{Message: &api.Said{Text: brief, By: api.ByAgent}}})
	if err := ch.log.Record(conversation.Add(steps...)); err != nil {
		return result, err
	}
	ch.work.Go(func() { ch.overhear(seen) })
	if err := ch.think(); err != nil {
		return result, err
	}
	if t.is(func(s *conversation.State) bool { return len(s.Sources) > 0 }) {
		result.Source = "a subagent's report"
	}
	outcome := conversation.Read(ch.log, func(s *conversation.State) conversation.Task { return *s.Task })
	result.Text = outcome.Answer
	if outcome.Halted != nil {
		return result, errors.New("the subagent could not finish: " + outcome.Halted.Reason)
	}
	for _, failure := range outcome.Unresolved() {
		result.Text += "\n[Factotum recorded this failure: " + failure + "]"
	}
	return result, nil
}

// saidAfter returns the task's messages after a step, and the number of the last step.
func (t *task) saidAfter(seq int) (said []api.Step, seen int) {
	seen = conversation.Read(t.conversation, func(s *conversation.State) int {
		for _, step := range s.Steps[seq:] {
			if step.Message != nil && step.Task == t.id {
				said = append(said, api.Step{Message: step.Message})
			}
		}
		return len(s.Steps)
	})
	return said, seen
}

// overhear passes the owner's messages on to a subagent, so that steering reaches whoever does the work.
func (ch *Channel) overhear(seen int) {
	for ch.task.conversation.Wait(ch.turn, func(s *conversation.State) bool { return s.SpokeSince(seen) }) == nil {
		var said []api.Step
		said, seen = ch.task.saidAfter(seen)
		_ = ch.log.Record(conversation.Add(said...)) // which has no disk to fail
	}
}

// introduce tells a subagent of its role, and any other agent of the roles that the owner described.
func (ch *Channel) introduce(turn *api.Turn, own config.Role) {
	if ch.parent != "" {
		turn.Role = &api.Subagent{Name: own.Name, Text: own.Instructions}
	}
	for _, role := range ch.task.settings().SubAgent.Roles {
		if role.Description != "" && own.Allows("delegate") {
			turn.Roles = append(turn.Roles, api.Subagent{Name: role.Name, Text: role.Description})
		}
	}
}

// stuck ends a subagent that repeats a failure. Its parent decides what comes next.
func (ch *Channel) stuck() error {
	r := conversation.Read(ch.log, func(s *conversation.State) *api.Result { return s.Task.Repeated })
	if r == nil || ch.parent == "" {
		return nil
	}
	return fmt.Errorf("%s failed twice with the same arguments: %s", r.Tool, r.Error)
}
