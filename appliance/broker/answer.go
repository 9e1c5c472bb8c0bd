package broker

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/conversation"
)

// Requests lists what waits for the owner, oldest first.
func (b *Broker) Requests() []api.Request {
	requests := []api.Request{}
	for _, th := range b.active() {
		requests = conversation.Read(th.Conversation, func(s *conversation.State) []api.Request {
			for _, asked := range s.Task.Pending {
				requests = append(requests, asked.Request)
			}
			return requests
		})
	}
	slices.SortFunc(requests, func(a, b api.Request) int { return strings.Compare(a.ID, b.ID) })
	return requests
}

func errNotPending(id string) error {
	return api.NotFound("no request %q is waiting; it may have been answered already", id).WithHint("See `factotum approvals list`")
}

func (b *Broker) pending(id string) (api.Request, error) {
	requests := b.Requests()
	i := slices.IndexFunc(requests, func(r api.Request) bool { return r.ID == id })
	if i < 0 {
		return api.Request{}, errNotPending(id)
	}
	return requests[i], nil
}

func waits(t *conversation.Task, request string) bool {
	return slices.ContainsFunc(t.Pending, func(asked *conversation.Asked) bool { return asked.ID == request })
}

// Answer settles a request for the owner.
func (b *Broker) Answer(a api.Answer) (*Stream, error) {
	r, err := b.pending(a.Request)
	if err != nil {
		return nil, err
	}
	steps, err := b.answerSteps(r, &a)
	if err != nil {
		return nil, err
	}
	th, err := b.hold(r.Conversation)
	if err != nil {
		return nil, err
	}
	var grant *api.Grant
	stream, err := b.act(th, true, func(s *conversation.State) ([]api.Step, error) {
		if !waits(s.Task, r.ID) {
			return nil, errNotPending(r.ID)
		}
		if err := b.recordAnswer(r, a); err != nil || !a.Allow || a.Scope == api.Once {
			return steps, err
		}
		granted, err := b.grants.Add(r, a.Scope)
		grant = &granted
		return append(steps, covered(s.Task, granted, r.ID)...), err
	})
	if err == nil && grant != nil {
		b.extend(*grant)
	}
	return stream, err
}

// answerSteps checks an answer against its request, and returns what follows from it.
func (b *Broker) answerSteps(r api.Request, a *api.Answer) ([]api.Step, error) {
	if err := b.journal.Healthy(); err != nil && a.Allow { // it would be spent on a call that cannot begin
		return nil, err
	}
	a.Scope, a.Withdrawn = cmp.Or(a.Scope, api.Once), false
	if a.Allow && !slices.Contains(r.Scopes, a.Scope) {
		var scopes []string
		for _, scope := range r.Scopes {
			scopes = append(scopes, strconv.Quote(string(scope)))
		}
		return nil, api.BadInput("this request cannot be approved with the scope %q, only with %s", a.Scope, strings.Join(scopes, " or "))
	}
	switch {
	case a.Tier == nil:
	case r.Tier == nil:
		return nil, api.BadInput("%s makes no job, so it takes no tier", r.ID)
	case !slices.Contains(r.Tiers, *a.Tier):
		return nil, a.Tier.Check()
	}
	if err := cmp.Or(b.checkEdits(r, a), checkOnly(r, a)); err != nil {
		return nil, err
	}
	steps := []api.Step{{Answer: a}}
	if a.Text != "" {
		said, err := b.say(a.Text)
		if err != nil {
			return nil, err
		}
		a.Text = said[0].Message.Text
		if a.Allow && r.Kind != api.Question {
			return nil, api.BadInput("%s is not a question, so words do not answer it", r.ID).WithHint("Allow or deny it")
		}
		if a.Allow {
			steps = append(steps, said...)
		}
	}
	switch {
	case a.Allow:
	case r.Kind == api.Review:
		steps = append(steps, stopped("You discarded the draft.", true))
	case r.Call == nil && r.Kind == api.Approval:
		steps = append(steps, stopped("You declined this run.", false))
	case r.Call == nil: // the broker's own question, whether to go on
		steps = append(steps, stopped("You stopped the task.", false))
	}
	return steps, nil
}

func (b *Broker) recordAnswer(r api.Request, a api.Answer) error {
	e := api.AuditEntry{Task: r.Task, Caller: api.ByOwner, Tool: r.Tool, Summary: "Denied " + r.ID + ": " + r.Summary, Payload: r.Binding}
	if a.Allow {
		e.Summary = fmt.Sprintf("Approved %s (%s): %s", r.ID, a.Scope, r.Summary)
	}
	if a.Allow && r.Tier != nil {
		e.Summary += fmt.Sprintf(", at tier %d", *cmp.Or(a.Tier, r.Tier))
	}
	for _, edit := range a.Edits {
		e.Summary += ", with its " + edit.Name + " edited"
		e.Payload = audit.Digest(e.Payload, edit.Name, edit.Text)
	}
	if a.Only != nil {
		_, left, _ := api.Choose(r.Changes, a.Only) // it was checked
		e.Summary += ", but not " + partNames(left)
		e.Payload = audit.Digest(append([]string{e.Payload}, a.Only...)...)
	}
	return b.record(e)
}

// AnswerAll settles the named requests and no others, so it makes no grant.
// Those of one conversation are settled in one write.
func (b *Broker) AnswerAll(all api.Answers) (api.Answered, error) {
	if len(all.Requests) == 0 {
		return api.Answered{}, api.BadInput("name the requests to answer")
	}
	waiting := map[string]api.Request{}
	for _, r := range b.Requests() {
		waiting[r.ID] = r
	}
	byConversation, steps := map[string][]api.Request{}, map[string][]api.Step{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(all.Requests))) {
		r, ok := waiting[id]
		if !ok {
			return api.Answered{}, api.NotFound("no request %q is waiting, so none was answered", id).WithHint("See `factotum approvals list`")
		}
		var err error
		if steps[id], err = b.answerSteps(r, &api.Answer{Request: id, Allow: all.Allow, Text: all.Text}); err != nil {
			return api.Answered{}, err
		}
		byConversation[r.Conversation] = append(byConversation[r.Conversation], r)
	}
	done := api.Answered{Requests: []string{}}
	for id, requests := range byConversation {
		th, err := b.hold(id)
		if err != nil {
			return done, err
		}
		stream, err := b.act(th, true, func(s *conversation.State) (added []api.Step, err error) {
			for _, r := range requests {
				if !waits(s.Task, r.ID) {
					done.Missed = append(done.Missed, r.ID)
					continue
				}
				if err := b.recordAnswer(r, *steps[r.ID][0].Answer); err != nil {
					return nil, err
				}
				added, done.Requests = append(added, steps[r.ID]...), append(done.Requests, r.ID)
			}
			return added, nil
		})
		if err != nil {
			return done, err
		}
		stream.Close()
	}
	return done, nil
}
