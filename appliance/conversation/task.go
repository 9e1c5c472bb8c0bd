package conversation

import (
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

// Task is what follows from one task's steps.
type Task struct {
	api.Task
	Exec      bool
	LastReply *api.Reply
	// Halted is why the turn was cut short, until the owner speaks again.
	Halted *api.Halted
	// Followed are the free links that the task has used.
	Followed map[string]bool
	// Calls are the calls that the broker has taken up, in order.
	Calls []*Call
	// Pending are the requests that wait for the owner, oldest first.
	Pending []*Asked
	// Repeated is a call that has now failed twice in the same way.
	Repeated *api.Result
	// Invocations are the messages that name a skill.
	Invocations []api.Step
	// Skills are those in use, and Narrowed holds the tools that each allows.
	Skills   []string
	Narrowed [][]string
	// Budget is what had been spent when the owner last said to continue.
	Budget struct{ Actions, Tokens int }

	calls    map[string]*Call
	bindings map[string]*Asked
	mishaps  map[string]bool // the failures since the owner last spoke
	waited   time.Duration   // until the last step
}

// Call is how far one call has come.
type Call struct {
	api.Call
	Asked   *Asked
	Started *api.Started
	Result  *api.Result
	// began and ended are the numbers of its Started and Result steps.
	began, ended int
}

// Asked is a request, and its answer once there is one.
type Asked struct {
	api.Request
	Answer *api.Answer
	// Disputed says that the owner has spoken since, perhaps to object.
	Disputed bool
}

func newTask(conversation string, begun api.Step) *Task {
	return &Task{
		Task: api.Task{
			ID: begun.Task, Conversation: conversation, Title: begun.Begun.Title,
			Status: api.Running, Failures: []string{}, Created: begun.Time, Job: begun.Begun.Job,
		},
		Exec:     begun.Begun.Exec,
		Followed: map[string]bool{},
		calls:    map[string]*Call{}, bindings: map[string]*Asked{}, mishaps: map[string]bool{},
	}
}

func (t *Task) apply(step api.Step) {
	t.waited, t.Updated = t.Waited(step.Time), step.Time
	switch {
	case step.Message != nil:
		t.hear()
		if step.Message.Skill != "" {
			t.Invocations = append(t.Invocations, step)
		}
	case step.Reply != nil:
		t.LastReply, t.Answer = step.Reply, ""
		if len(step.Reply.Calls) == 0 {
			t.Answer = step.Reply.Text
		}
	case step.Started != nil:
		call := t.Admit(step.Started.Call)
		call.Started, call.began = step.Started, step.Seq
	case step.Result != nil:
		t.finish(step.Result, step.Seq)
	case step.Request != nil:
		t.ask(step.Request)
	case step.Answer != nil:
		t.answer(step.Answer)
	case step.Link != nil:
		t.Followed[*step.Link] = true
	case step.Plan != nil:
		t.Plan = step.Plan.Items
	case step.Usage != nil:
		t.Tokens += step.Usage.Input + step.Usage.Output
		t.Cost += step.Usage.Cost()
		t.PricedTokens += step.Usage.PricedTokens()
	case step.Halted != nil:
		t.Halted = step.Halted
	case step.Ended != nil:
		t.Status, t.Failures = step.Ended.Status, append([]string{}, step.Ended.Failures...)
	case step.Undone != nil:
		t.Undone = true
	}
	if t.Status.Active() {
		t.Status = api.Running
		if len(t.Pending) > 0 {
			t.Status = api.Waiting
		}
	}
}

// Waited returns how long the task has waited for the owner, up to now.
func (t *Task) Waited(now time.Time) time.Duration {
	if t.Status != api.Waiting {
		return t.waited
	}
	return t.waited + now.Sub(t.Updated)
}

// hear gives the task a new start: the owner may have removed what was in its way.
func (t *Task) hear() {
	t.Status, t.Repeated, t.Failures = api.Running, nil, []string{}
	if t.Halted != nil && !t.Halted.Discard {
		t.Halted = nil
	}
	clear(t.mishaps)
	for _, asked := range t.Pending {
		asked.Disputed = true
	}
	for binding, asked := range t.bindings {
		if (asked.Effect == api.Browse || asked.Effect == api.Type || asked.Call == nil) && asked.Answer != nil && !asked.Answer.Allow {
			delete(t.bindings, binding)
		}
	}
}

// Admit counts a call against the task's budget, once.
func (t *Task) Admit(c api.Call) *Call {
	call := t.calls[c.ID]
	if call == nil {
		call = &Call{Call: c}
		t.calls[c.ID], t.Calls = call, append(t.Calls, call)
		if !IsReview(c.ID) {
			t.Actions++
		}
	}
	return call
}

// Call returns a call that was admitted, or nil.
func (t *Task) Call(id string) *Call { return t.calls[id] }

// Orphaned reports whether a call was made by code, or a subagent, that was
// stopped before it had come to an end of its own.
func (t *Task) Orphaned(c *Call) bool {
	parent := t.calls[c.Parent]
	if parent == nil {
		return false
	}
	r := parent.Result
	return r != nil && r.Outcome != api.Succeeded && r.ExitCode == nil || t.Orphaned(parent)
}

// Unfinished returns the calls of the last reply that have no result.
func (t *Task) Unfinished() []api.Call {
	if t.LastReply == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.LastReply.Calls), func(c api.Call) bool {
		return t.calls[c.ID] != nil && t.calls[c.ID].Result != nil
	})
}

func (t *Task) finish(r *api.Result, seq int) {
	call := t.Admit(api.Call{ID: r.Call, Parent: r.Parent, Tool: r.Tool})
	call.Result, call.ended = r, seq
	if r.Skill != "" && !slices.Contains(t.Skills, r.Skill) {
		t.Skills = append(t.Skills, r.Skill)
	}
	if r.Narrows != nil {
		t.Narrowed = append(t.Narrowed, r.Narrows)
	}
	if r.Applied != nil {
		t.Applied = r.Applied
	}
	if t.Exec && r.Parent == "" && r.ExitCode != nil {
		t.ExitCode = r.ExitCode
	}
	if r.Outcome != api.Succeeded && r.Parent == "" && !IsReview(r.Call) {
		mishap := r.Arguments + r.Error
		if t.mishaps[mishap] {
			t.Repeated = r
		}
		t.mishaps[mishap] = true
	}
}

// Bound returns the request that was made for a binding, or nil.
func (t *Task) Bound(binding string) *Asked { return t.bindings[binding] }

func (t *Task) ask(r *api.Request) {
	asked := &Asked{Request: *r}
	t.bindings[r.Binding], t.Pending = asked, append(t.Pending, asked)
	t.Failures = t.Unresolved()
	if r.Call != nil {
		t.Admit(*r.Call).Asked = asked
	}
}

func (t *Task) answer(a *api.Answer) {
	i := slices.IndexFunc(t.Pending, func(asked *Asked) bool { return asked.ID == a.Request })
	asked := t.Pending[i]
	asked.Answer, t.Pending = a, slices.Delete(t.Pending, i, i+1)
	switch {
	case a.Withdrawn:
		delete(t.bindings, asked.Binding)
	case a.Allow && asked.Kind == api.Budget && asked.Tool != api.DailyCap:
		t.Budget.Actions, t.Budget.Tokens = t.Actions, t.Tokens
	case a.Allow && asked.Kind == api.Question:
		t.Repeated = nil
		clear(t.mishaps)
	}
}
