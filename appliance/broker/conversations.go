package broker

import (
	"cmp"
	"context"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// Shelf returns a page of the owner's conversations, or of the jobs'.
func (b *Broker) Shelf(jobs bool, before string) (api.Shelf, error) {
	return conversation.Shelf(b.journal, jobs, before)
}

// SearchConversations finds the messages and replies that hold every word of a query.
func (b *Broker) SearchConversations(ctx context.Context, query string) (api.Hits, error) {
	return conversation.Search(ctx, b.journal, query)
}

// Excerpt returns the steps before the given one or, for 0, the last ones.
func (b *Broker) Excerpt(id string, before int) (api.Excerpt, error) {
	x, err := conversation.Excerpt(b.journal, id, before)
	b.mu.Lock()
	th := b.threads[id] // it is there if anything waits
	b.mu.Unlock()
	if th != nil && len(x.Steps) > 0 {
		x.Waiting = conversation.Read(th.Conversation, func(s *conversation.State) []api.Request { return s.WaitingBefore(x.Steps[0].Seq) })
	}
	return x, err
}

// Relist renames a conversation, or takes it off its shelf.
func (b *Broker) Relist(id string, l api.Listing) (listed api.Conversation, err error) {
	th, err := b.hold(id)
	if err != nil {
		return listed, err
	}
	defer b.release(th)
	l.Title = title(b.vault.ScrubPasted(l.Title))
	err = b.ForOwner(api.AuditEntry{Tool: "relist"}, func() (string, error) {
		return "Change how " + id + " is listed", th.Commit(func(s *conversation.State) ([]api.Step, error) {
			if l.Hidden && s.Status.Active() {
				return nil, api.Conflict("its task is still %s", s.Status).WithHint("Stop it or answer it first")
			}
			return []api.Step{{Listing: &l}}, nil
		})
	})
	return conversation.Read(th.Conversation, func(s *conversation.State) api.Conversation { return s.Conversation }), err
}

// SetMode changes a conversation's mode at once, for a task that is running too.
func (b *Broker) SetMode(id string, mode api.Mode) (changed api.Conversation, err error) {
	steps, err := modeSteps(cmp.Or(mode, "none"))
	if err != nil {
		return changed, err
	}
	th, err := b.hold(id)
	if err != nil {
		return changed, err
	}
	defer b.release(th)
	err = b.ForOwner(api.AuditEntry{Tool: "mode"}, func() (string, error) {
		return "Put " + id + " in " + string(mode) + " mode", th.Commit(conversation.Add(steps...))
	})
	return conversation.Read(th.Conversation, func(s *conversation.State) api.Conversation { return s.Conversation }), err
}
