package broker

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/provider"
)

const (
	maxMessage = 1 << 20
	maxKey     = 100
)

// receiving keeps a message and its repeat from both being taken as the first.
var receiving sync.Mutex

// Send takes a message from the owner. It starts a task, steers the one that is
// running, answers its question, or asks for changes to its draft. It never
// approves anything.
func (b *Broker) Send(m api.Message) (*Stream, error) {
	if m.Key == "" {
		return b.receive(m)
	}
	if len(m.Key) > maxKey {
		return nil, api.BadInput("a message's key can have at most %d bytes", maxKey)
	}
	receiving.Lock()
	defer receiving.Unlock()
	id, repeated, err := conversation.Received.Get(b.journal, m.Key)
	if err != nil {
		return nil, err
	}
	if !repeated {
		return b.receive(m)
	}
	th, err := b.hold(id)
	if err != nil {
		return nil, err
	}
	return b.act(th, false, func(s *conversation.State) ([]api.Step, error) {
		if text := b.vault.ScrubPasted(strings.TrimSpace(m.Text)); !slices.ContainsFunc(s.Steps, func(step api.Step) bool {
			return step.Message != nil && step.Message.Key == m.Key && step.Message.Text == text
		}) {
			return nil, api.Conflict("another message had that key, so this one was not sent")
		}
		return nil, nil
	})
}

func (b *Broker) receive(m api.Message) (*Stream, error) {
	if err := b.journal.Healthy(); err != nil {
		return nil, err
	}
	if _, err := b.config.Current(); err != nil {
		return nil, errSettings(err)
	}
	if err := b.files.Ready(); err != nil {
		return nil, errSettings(err)
	}
	said, err := b.say(m.Text)
	if err != nil {
		return nil, err
	}
	mode, err := modeSteps(m.Mode)
	if err != nil {
		return nil, err
	}
	if b.provider.Current() == nil {
		return nil, provider.ErrUnset()
	}
	said[0].Message.Skill, said[0].Message.Key = b.invoked(said[0].Message.Text), m.Key
	said[0].Message.Via = m.Via
	labels, errFiles := b.attach(said[0].Message, m.Files)
	quoted, errQuotes := b.quote(said[0].Message, m.Quotes)
	if err := cmp.Or(errFiles, errQuotes); err != nil {
		return nil, err
	}
	th, err := b.addressee(m)
	if err != nil {
		return nil, err
	}
	b.ownerActive()
	text := said[0].Message.Text
	if command, _ := invocation(text); said[0].Message.Skill == "" && commandShape().MatchString(command) {
		said = append(said, api.Step{Notice: &api.Notice{Text: "No active skill is called " + b.brief(command) + ", so this goes to the model as it is."}})
	}
	if b.HostMode().On {
		said = append(said, api.Step{Notice: &api.Notice{Text: "Host mode is on: this task can ask to run commands on this machine. `factotum host-mode off` ends it."}})
	}
	return b.act(th, true, func(s *conversation.State) (steps []api.Step, err error) {
		switch {
		case s.Task == nil || !s.Task.Status.Open():
			steps = []api.Step{begin(text, false)}
		case s.Task.Exec:
			return nil, api.Conflict("%s runs code, and has no model to talk to", s.Task.ID)
		default:
			steps = supersede(s.Task, text)
			if slices.ContainsFunc(s.Task.Pending, func(asked *conversation.Asked) bool { return asked.Kind == api.Approval }) {
				said = append(said, api.Step{Notice: &api.Notice{Text: "Words do not answer a request. The agent hears your message once you allow or deny it."}})
			}
		}
		return slices.Concat(steps, mode, said, labels, quoted), nil
	})
}

func (b *Broker) addressee(m api.Message) (*thread, error) {
	if m.Task != "" {
		return b.holdTask(m.Task)
	}
	return b.hold(m.Conversation)
}

// say returns the steps that record the owner's words, the message first.
func (b *Broker) say(text string) ([]api.Step, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return nil, api.BadInput("the message is empty")
	case len(text) > maxMessage:
		return nil, api.BadInput("the message is over the limit of 1 MiB").WithHint("Put long material in a file in the workspace")
	}
	clean := b.vault.ScrubPasted(text)
	steps := []api.Step{{Message: &api.Said{Text: clean}}}
	if clean != text {
		steps = append(steps, api.Step{Notice: &api.Notice{
			Text: "A key in your message was removed before it was stored or sent. A provider's key goes in with `factotum provider set`.",
		}})
	}
	return steps, nil
}

// quote adds others' words to a message, and returns the labels that they bring.
func (b *Broker) quote(said *api.Said, quotes []api.Quote) (labels []api.Step, err error) {
	size := 0
	for _, q := range quotes {
		if size += len(q.Text); size > maxMessage || len(quotes) > maxAttachments {
			return nil, api.BadInput("a message can have at most %d quotes, of 1 MiB in all", maxAttachments)
		}
		q = api.Quote{Source: b.brief(b.WithoutKeys(cmp.Or(q.Source, "a quoted message"))), Text: b.WithoutKeys(q.Text)}
		said.Quotes, labels = append(said.Quotes, q), append(labels, api.Step{Label: &api.Label{Source: q.Source}})
	}
	return labels, nil
}

// supersede lets a message answer the task's questions and put off its review.
func supersede(t *conversation.Task, text string) []api.Step {
	steps := withdraw(t, func(r *api.Request) bool { return r.Kind == api.Review })
	for _, asked := range t.Pending {
		if asked.Kind == api.Question {
			steps = append(steps, api.Step{Answer: &api.Answer{Request: asked.ID, Allow: true, Text: text}})
		}
	}
	return steps
}

func modeSteps(mode api.Mode) ([]api.Step, error) {
	switch mode {
	case "":
		return nil, nil
	case api.AskMode, api.FullAccess:
		return []api.Step{{Mode: &mode}}, nil
	}
	return nil, api.BadInput("%q is not a mode; use ask or full", mode)
}

// errSettings keeps new work from starting under settings that the owner did
// not mean. Work that has begun goes on under the last good ones.
func errSettings(err error) error {
	return api.Conflict("%v", err).WithHint("No new task starts until that is fixed")
}
