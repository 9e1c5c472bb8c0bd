package broker

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/provider"
)

// Complete passes a request on to the model, like any other action only after
// it is checked and recorded.
func (ch *Channel) Complete(ctx context.Context, request []byte, emit func(chunk []byte) error) error {
	leave, err := ch.join()
	if err != nil {
		return err
	}
	defer leave()
	t := ch.task
	if err := t.checkpoint(ch.turn); err != nil {
		return err
	}
	ctx, done := ch.untilOwnerSpeaks(ctx)
	defer done(nil)
	role, purpose := api.MainRole, "task"
	if t.is(isUnattendedJob) {
		role, purpose = api.BackgroundRole, "job"
	}
	err = t.provider.Route(ctx, role, func(to api.Provider, why string, emit provider.Emit) error {
		hold, err := t.admit(ch.turn, to, request)
		if err != nil {
			return err
		}
		defer hold.Release()
		if err := cmp.Or(context.Cause(ctx), t.mention(why)); err != nil {
			return err
		}
		if err := ch.authorize(to, request); err != nil {
			return err
		}
		usage, err := t.provider.Complete(ctx, to, request, emit)
		if failure, ok := errors.AsType[*api.ModelError](err); ok && failure.NoImages {
			err = cmp.Or(t.mention(to.Model+" takes no images, so it goes on without seeing them."), err)
		}
		return cmp.Or(t.spending.Add(purpose, t.id, usage), t.count(usage), t.warnOfCap(usage), err)
	}, emit)
	return cmp.Or(context.Cause(ctx), err)
}

// authorize has the verdict on a request to one address on disk.
func (ch *Channel) authorize(to api.Provider, request []byte) error {
	caller := api.ByAgent
	if ch.parent != "" {
		caller = api.BySubagent
	}
	c := ch.task.newCall(caller, api.Call{Tool: "model"})
	c.arguments = audit.Digest(string(request))
	c.env.Action = asking(to, "Ask "+to.String())
	if err := c.authorize(ch.turn); err != nil {
		return err
	}
	return ch.task.journal.Sync()
}

// isUnattendedJob reports whether the schedule began the task, and the owner has not spoken in it.
func isUnattendedJob(s *conversation.State) bool {
	return s.Task.Job != nil && !inTask(s, func(step api.Step) bool { return step.Message != nil && step.Message.By == "" })
}

// untilOwnerSpeaks ends a request whose reply Propose would drop anyway.
func (ch *Channel) untilOwnerSpeaks(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	seen := int(ch.seen.Load())
	go func() {
		if ch.log.Wait(ctx, func(s *conversation.State) bool { return s.SpokeSince(seen) }) == nil {
			cancel(&api.ModelError{Message: "the owner has spoken", Overtaken: true})
		}
	}()
	return ctx, cancel
}

// asking is the action of putting a request to a model.
func asking(to api.Provider, summary string) policy.Action {
	address, _ := url.Parse(to.BaseURL) // it was checked when it was set
	return policy.Action{Effect: api.Think, Summary: summary, URL: address}
}
