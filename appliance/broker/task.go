package broker

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/hook"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
)

// task is an active task during one turn. It keeps nothing that the journal
// does not have, so a turn can start from any point at which another stopped.
type task struct {
	*Broker
	id           string
	thread       *thread
	conversation *conversation.Conversation
	draft        *workspace.Draft
	shared       *tool.Turn
	hookRunner   *hook.Runner

	remarking sync.Mutex
	remarks   []string // of hooks, for the model's next result
}

// is reports whether something holds of the conversation's state.
func (t *task) is(holds func(*conversation.State) bool) bool {
	return conversation.Read(t.conversation, holds)
}

func halted(s *conversation.State) bool { return s.Task.Halted != nil }

// turn does the task's work until the model has finished or ctx ends, and then
// brings it to its review or its end.
func (t *task) turn(ctx context.Context) error {
	t.hookRunner = t.newHookRunner()
	if !t.is(halted) {
		if err := t.work(ctx); err != nil && ctx.Err() == nil {
			if err := t.halt(err.Error()); err != nil {
				return err
			}
		}
	}
	if t.life.Err() != nil {
		return journal.ErrClosed
	}
	if ctx.Err() != nil || t.is(halted) {
		if err := t.conversation.Record(t.abandon); err != nil {
			return err
		}
	}
	return t.conclude()
}

// work runs the task between the hooks of its start and its end. Those of the
// end come after its last process, so they see the draft as it is reviewed.
func (t *task) work(ctx context.Context) error {
	defer t.hookRunner.Rest()
	if err := t.clearance(ctx); err != nil {
		return err
	}
	if t.is(func(s *conversation.State) bool { return s.Task.LastReply == nil && len(s.Task.Calls) == 0 }) {
		if err := errors.Join(t.recall(), t.remindOfTrust(), t.gate(ctx, hook.SessionStart)); err != nil {
			return err
		}
	}
	if err := t.perform(ctx); err != nil || t.is(halted) || t.is(inReview) {
		return err
	}
	return t.gate(ctx, hook.Stop)
}

// inReview reports whether the turn had got as far as its review before a restart.
func inReview(s *conversation.State) bool {
	id, _ := s.Task.NextReview()
	return len(s.Task.Calls) > 0 && s.Task.Calls[len(s.Task.Calls)-1].ID == id
}

func (t *task) perform(ctx context.Context) error {
	t.shared = tool.NewTurn(ctx)
	defer t.shared.Close()
	if err := t.settle(ctx); err != nil {
		return err
	}
	if t.is(func(s *conversation.State) bool { return s.Task.Exec }) {
		return t.runProgram(ctx)
	}
	channel := newChannel(ctx, t)
	defer channel.close()
	// A model that never gets an app right has it reviewed as it is, with the failure.
	for tries := 3; ; tries-- {
		if err := channel.think(); err != nil || tries == 0 {
			return err
		}
		if more, err := t.tryApps(ctx); err != nil || !more {
			return err
		}
	}
}

// halt ends the turn early. A disk that fails does not keep the owner from
// hearing the reason.
func (t *task) halt(reason string) error { return t.haltIn(t.conversation, reason) }

func (t *task) haltIn(log *conversation.Conversation, reason string) error {
	err := log.Commit(func(s *conversation.State) ([]api.Step, error) {
		if halted(s) {
			return nil, nil
		}
		return []api.Step{{Halted: &api.Halted{Reason: t.brief(reason)}}}, nil
	})
	if conversation.Read(log, halted) {
		return nil
	}
	return err
}

// end closes the task, unless the owner has just given it more to do.
func (t *task) end() error {
	record := t.conversation.Commit
	if t.is(func(s *conversation.State) bool { return s.Task.Exec && s.Task.Applied == nil }) {
		record = t.conversation.Record // nothing lasting came of it
	}
	var ended api.Ended
	err := record(func(s *conversation.State) ([]api.Step, error) {
		unread := s.Unread()
		if unread != nil && !s.Task.Discarded() && s.Task.Applied == nil {
			return nil, nil
		}
		ended = s.Task.Outcome()
		steps := []api.Step{{Ended: &ended}}
		if unread != nil {
			steps = append(steps, begin(unread.Text, false))
		}
		return steps, nil
	})
	if err != nil && !t.is(func(s *conversation.State) bool { return s.Find(t.id).Status.Active() }) {
		err = t.journal.Await(t.life) // the end stands, and the draft goes once that is on disk
	}
	if err == nil && ended.Status != "" && ended.Status != api.Delivered {
		t.discard(t.id)
	}
	return err
}

// discard removes a task's draft and scratch. What it cannot, the next start does.
func (b *Broker) discard(task string) {
	if b.apps != nil {
		b.apps.EndPreviews(task)
	}
	if err := b.workspace.Draft(task).Discard(); err != nil {
		slog.Warn("a draft could not be removed", "error", err)
	}
}

func begin(text string, exec bool) api.Step {
	return api.Step{Task: journal.NewID("task"), Begun: &api.Begun{Title: title(text), Exec: exec}}
}
