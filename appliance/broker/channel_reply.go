package broker

import (
	"io"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
)

// Type shows the owner a piece of the reply being written.
func (ch *Channel) Type(piece api.Typing) error {
	show := func(t api.Typing) { ch.log.Show(api.Event{Typing: &t}) }
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if ch.typing == nil || piece.Restart {
		show(api.Typing{Restart: true})
		ch.typing = ch.task.vault.Scrubbing(writerFunc(func(text []byte) (int, error) {
			show(api.Typing{Text: string(text)})
			return len(text), nil
		}))
	}
	_, err := io.WriteString(ch.typing, piece.Text)
	return err
}

// Propose records a reply, unless the owner has spoken since the model was
// asked: then the model must think again before anything is done.
func (ch *Channel) Propose(p api.Proposal) error {
	leave, err := ch.join()
	if err != nil {
		return err
	}
	defer leave()
	t, reply := ch.task, p.Reply
	reply.Text = t.vault.ScrubString(reply.Text)
	for name, value := range reply.Echo {
		reply.Echo[name] = t.vault.Scrub(value)
	}
	for i := range reply.Calls {
		c := &reply.Calls[i]
		c.ID, c.Parent, c.Roles, c.Tool, c.Args = journal.NewID("call"), "", nil, t.brief(c.Tool), t.vault.ScrubString(c.Args)
	}
	ch.endTyping()
	return ch.log.Commit(func(s *conversation.State) ([]api.Step, error) {
		if s.SpokeSince(p.Seen) || s.TurnOver() || len(s.Task.Unfinished()) > 0 {
			return nil, nil
		}
		steps := []api.Step{{Reply: &reply}}
		if p.Truncated != "" {
			steps = append(steps, api.Step{Halted: &api.Halted{Reason: t.brief(p.Truncated)}})
		}
		return steps, nil
	})
}

func (ch *Channel) endTyping() {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if ch.typing != nil {
		_ = ch.typing.Close() // its writer cannot fail
		ch.typing = nil
	}
}

// Compact records a summary in place of the exchange's earlier part.
func (ch *Channel) Compact(c api.Compacted) error {
	leave, err := ch.join()
	if err != nil {
		return err
	}
	defer leave()
	c.Summary = ch.task.vault.ScrubString(c.Summary)
	sources := conversation.Read(ch.task.conversation, func(s *conversation.State) []string { return s.Sources })
	return ch.log.Commit(func(s *conversation.State) ([]api.Step, error) { return s.Compact(c, sources) })
}
