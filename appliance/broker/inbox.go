package broker

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/conversation"
)

// bell wakes all who wait for it.
type bell struct {
	mu   sync.Mutex
	rung chan struct{}
}

func (b *bell) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.rung
}

func (b *bell) ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.rung)
	b.rung = make(chan struct{})
}

// Inbox returns what waits for the owner, as soon as its version is other than seen.
func (b *Broker) Inbox(ctx context.Context, seen string) (api.Inbox, error) {
	for {
		watch, changed := context.WithCancel(ctx)
		asked, posted := b.newRequest.next(), b.Schedule().NoticesChanged()
		inbox, err := b.inbox(watch, changed)
		if err == nil && inbox.Version == seen {
			select {
			case <-asked:
			case <-posted:
			case <-watch.Done():
			case <-b.life.Done():
			}
		}
		if changed(); err != nil || inbox.Version != seen || ctx.Err() != nil || b.life.Err() != nil {
			return inbox, err
		}
	}
}

// inbox calls settled if one of the requests is settled before ctx ends.
func (b *Broker) inbox(ctx context.Context, settled func()) (api.Inbox, error) {
	inbox := api.Inbox{Requests: []api.Heading{}}
	for _, th := range b.active() {
		pending := conversation.Read(th.Conversation, func(s *conversation.State) []*conversation.Asked {
			for _, r := range s.Task.Pending {
				inbox.Requests = append(inbox.Requests, api.Heading{
					ID: r.ID, Conversation: s.ID, Title: s.Task.Title, Kind: r.Kind, Summary: b.brief(r.Summary), Group: r.Group(),
				})
			}
			return slices.Clone(s.Task.Pending)
		})
		if len(pending) > 0 {
			go func() {
				defer settled()
				_ = th.Wait(ctx, func(*conversation.State) bool { // it fails only by ctx
					return slices.ContainsFunc(pending, func(r *conversation.Asked) bool { return r.Answer != nil })
				})
			}()
		}
	}
	slices.SortFunc(inbox.Requests, func(a, b api.Heading) int { return strings.Compare(a.ID, b.ID) })
	notices, err := b.Schedule().Notices()
	inbox.Notices = slices.DeleteFunc(notices, func(n api.JobNotice) bool { return !n.Due() })
	var ids []string
	for _, r := range inbox.Requests {
		ids = append(ids, r.ID)
	}
	for _, n := range inbox.Notices {
		ids = append(ids, n.ID, n.Text)
	}
	inbox.Version = audit.Digest(ids...)
	return inbox, err
}
