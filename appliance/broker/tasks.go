package broker

import (
	"context"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// Conversations lists the latest conversations, or all for a limit of 0.
func (b *Broker) Conversations(limit int) ([]api.Conversation, error) {
	return conversation.Chats.Last(b.journal, limit)
}

// Tasks lists the latest tasks, or all for a limit of 0.
func (b *Broker) Tasks(limit int) ([]api.Task, error) {
	tasks := []api.Task{}
	for entry, err := range conversation.Tasks.Back(b.journal, "", "", nil) {
		if err != nil || limit > 0 && len(tasks) == limit {
			return tasks, err
		}
		if !isCheckUp(entry.Value) {
			tasks = append(tasks, entry.Value)
		}
	}
	return tasks, nil
}

// Task returns a task and its steps.
func (b *Broker) Task(id string) (api.TaskDetail, error) {
	th, err := b.holdTask(id)
	if err != nil {
		return api.TaskDetail{}, err
	}
	defer b.release(th)
	return conversation.Read(th.Conversation, func(s *conversation.State) api.TaskDetail {
		steps := slices.DeleteFunc(slices.Clone(s.Steps), func(step api.Step) bool { return step.Task != id })
		return api.TaskDetail{Task: s.Find(id).Task, Steps: steps}
	}), nil
}

// Accept closes a delivered task.
func (b *Broker) Accept(ctx context.Context, id string) (api.Task, error) {
	return b.command(ctx, id, "accept", func(t *conversation.Task) ([]api.Step, error) {
		if t.Status != api.Delivered {
			return nil, api.Conflict("%s is %s, and only a delivered task can be accepted", id, t.Status)
		}
		return []api.Step{{Ended: &api.Ended{Status: api.Done, Failures: t.Failures}}}, nil
	})
}

// Stop ends a task's turn. If its draft changed, the review follows.
func (b *Broker) Stop(ctx context.Context, id string) (api.Task, error) {
	return b.command(ctx, id, "stop", func(t *conversation.Task) ([]api.Step, error) {
		if !t.Status.Active() {
			return nil, api.Conflict("%s is %s already", id, t.Status)
		}
		reviewing := slices.ContainsFunc(t.Pending, func(asked *conversation.Asked) bool { return asked.Kind == api.Review })
		if reviewing || t.Applying() || t.Halted != nil {
			return nil, nil
		}
		return append(withdraw(t, everyRequest), stopped("You stopped the task.", false)), nil
	})
}

// Abort ends a task and discards its draft.
func (b *Broker) Abort(ctx context.Context, id string) (api.Task, error) {
	return b.command(ctx, id, "abort", func(t *conversation.Task) ([]api.Step, error) {
		switch {
		case t.Status == api.Delivered:
			return []api.Step{{Ended: &api.Ended{Status: api.Aborted, Failures: t.Failures}}}, nil
		case !t.Status.Active():
			return nil, api.Conflict("%s is %s already", id, t.Status)
		case t.Applying():
			return nil, api.Conflict("the draft of %s is being applied", id).WithHint("Take it back with `factotum undo`")
		}
		return append(withdraw(t, everyRequest), stopped("You aborted the task.", true)), nil
	})
}

func everyRequest(*api.Request) bool { return true }

func stopped(reason string, discard bool) api.Step {
	return api.Step{Halted: &api.Halted{Reason: reason, ByOwner: true, Discard: discard}}
}

// command carries out the owner's order about a task, and returns the task once
// it has stopped running.
func (b *Broker) command(ctx context.Context, id, name string, order func(*conversation.Task) ([]api.Step, error)) (api.Task, error) {
	th, err := b.holdTask(id)
	if err != nil {
		return api.Task{}, err
	}
	stream, err := b.act(th, true, func(s *conversation.State) ([]api.Step, error) {
		steps, err := order(s.Find(id))
		if err != nil {
			return nil, err
		}
		for i := range steps {
			steps[i].Task = id
		}
		return steps, b.record(api.AuditEntry{Task: id, Caller: api.ByOwner, Tool: name, Outcome: api.Succeeded})
	})
	if err != nil {
		return api.Task{}, err
	}
	defer stream.Close()
	var task api.Task
	err = th.Wait(ctx, func(s *conversation.State) bool {
		task = s.Find(id).Task
		return task.Status != api.Running
	})
	if err == nil && !task.Status.Open() {
		b.discard(id)
	}
	return task, err
}
