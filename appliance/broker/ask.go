package broker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

// maxAsked bounds the arguments of a call that asks, since all of them are
// stored and shown.
const maxAsked = 2 << 20

var errWithdrawn = fail(api.Interrupted, "the request was withdrawn before the owner answered it")

// consult puts a call to the owner, and returns the verdict that follows.
func (c *call) consult(ctx context.Context, d policy.Decision) (policy.Decision, error) {
	if len(c.Args) > maxAsked {
		d.Verdict, d.Reasons = api.Refuse, append(d.Reasons, "it is over 2 MiB, too large to show for approval")
		return d, nil
	}
	request := c.request(d)
	if c.coveredByEdit(request) {
		return policy.Decision{Verdict: api.Allow, Reasons: []string{"you edited and approved " + c.approved.ID}}, nil
	}
	if !c.task.hasAsked(request.Binding) {
		if err := c.auditVerdict(d); err != nil {
			return d, err
		}
	}
	c.judged = true
	answer, err := c.ask(ctx, request)
	if err != nil {
		return d, err
	}
	if !answer.Allow {
		if answer.Text != "" {
			return d, fail(api.Denied, "the owner denied this: %s", answer.Text)
		}
		return d, fail(api.Denied, "the owner denied this")
	}
	if answer.Edits != nil {
		request.ID = answer.Request
		c.due, c.approved = answer.Edits, &request
		return d, nil
	}
	if answer.Only != nil {
		c.narrowReview(answer.Only)
	}
	c.env.Action.Tier = cmp.Or(answer.Tier, c.env.Action.Tier)
	// The settings may have been tightened while the request waited.
	if d, err = c.decide(); err != nil || d.Verdict != api.Ask {
		return d, err
	}
	return policy.Decision{Verdict: api.Allow, Reasons: []string{"you approved " + answer.Request}}, nil
}

// Question puts the model's question to the owner.
func (c *call) Question(ctx context.Context, text string) (string, error) {
	answer, err := c.ask(ctx, api.Request{
		Kind: api.Question, Summary: text, Reasons: []string{"the task has a question for you"}, Binding: c.ID,
	})
	switch {
	case err != nil:
		return "", err
	case answer.Text != "":
		return answer.Text, nil
	case answer.Allow:
		return "Yes, go on.", nil
	}
	return "No.", nil
}

func (c *call) ask(ctx context.Context, r api.Request) (api.Answer, error) {
	r.Tool, r.Call = c.Tool, &c.Call
	if c.Parent != "" && !c.orphan {
		c.task.thread.scriptsWaiting.Add(1)
		defer c.task.thread.scriptsWaiting.Add(-1)
	}
	return c.task.ask(ctx, r)
}

// ask returns the owner's answer to a request, making the request unless one
// with its binding was made before.
func (t *task) ask(ctx context.Context, r api.Request) (api.Answer, error) {
	err := t.conversation.Commit(func(s *conversation.State) ([]api.Step, error) {
		switch {
		case s.Task.Bound(r.Binding) != nil:
			return nil, nil
		case ctx.Err() != nil || s.Task.Discarded() || r.Kind == api.Review && s.Unread() != nil:
			return nil, errWithdrawn
		}
		r.ID, r.Task, r.Conversation, r.Created = journal.NewID("ask"), t.id, s.ID, time.Now()
		r.Sources, r.Exec = s.Sources[:len(s.Sources):len(s.Sources)], s.Task.Exec
		if r.Scopes == nil {
			r.Scopes = []api.Scope{api.Once}
		}
		if r.Kind == api.Review {
			r.Failures = s.Task.Unresolved()
		}
		return []api.Step{{Request: &r}}, nil
	})
	// A request that the disk would not take yet still stands, and can be answered.
	asked := conversation.Read(t.conversation, func(s *conversation.State) *conversation.Asked { return s.Task.Bound(r.Binding) })
	if asked == nil {
		return api.Answer{}, cmp.Or(err, errWithdrawn)
	}
	t.newRequest.ring()
	t.paused()
	return t.await(ctx, asked)
}

func (t *task) await(ctx context.Context, asked *conversation.Asked) (api.Answer, error) {
	var answer *api.Answer
	if err := t.conversation.Wait(ctx, func(*conversation.State) bool {
		answer = asked.Answer
		return answer != nil
	}); err != nil {
		if done, ok := errors.AsType[tool.Answered](context.Cause(ctx)); ok && asked.Kind == api.Question {
			return t.answerByDeed(asked, string(done))
		}
		// At shutdown the journal is closed, so the request stays for the next broker.
		_ = t.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
			return withdraw(s.Task, func(r *api.Request) bool { return r.ID == asked.ID }), nil
		})
		return api.Answer{}, err
	}
	if answer.Withdrawn {
		return *answer, errWithdrawn
	}
	return *answer, nil
}

// answerByDeed settles a question by what the owner did, unless they have just answered it in words.
func (t *task) answerByDeed(asked *conversation.Asked, deed string) (api.Answer, error) {
	answer := api.Answer{Request: asked.ID, Allow: true, Text: deed}
	return answer, t.conversation.Record(func(*conversation.State) ([]api.Step, error) {
		if asked.Answer != nil {
			return nil, nil
		}
		return []api.Step{{Answer: &answer}}, nil
	})
}

// withdraw returns the steps that take back the pending requests that match.
func withdraw(t *conversation.Task, matches func(*api.Request) bool) (steps []api.Step) {
	for _, asked := range t.Pending {
		if matches(&asked.Request) {
			steps = append(steps, api.Step{Answer: &api.Answer{Request: asked.ID, Withdrawn: true}})
		}
	}
	return steps
}

// asked returns the request that the call has made before, if any.
func (c *call) asked() *conversation.Asked {
	return conversation.Read(c.task.conversation, func(s *conversation.State) *conversation.Asked {
		if known := s.Task.Call(c.ID); known != nil {
			return known.Asked
		}
		return nil
	})
}

// hasAsked reports whether the task has made a request with a binding.
func (t *task) hasAsked(binding string) bool {
	return t.is(func(s *conversation.State) bool { return s.Task.Bound(binding) != nil })
}
