package messenger

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/factotum/factotum/appliance/connector/engine"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/messenger/platform"
)

// duty is one of the three things that a line does, each on its own.
type duty int

const (
	hearing duty = iota // from the platform to the inbox
	working             // from the inbox and the broker to the outbox
	sending             // from the outbox to the platform
)

// line is the connection with one platform.
type line struct {
	*Messengers
	kind     platform.Kind
	platform platform.Platform
	ctx      context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	// incoming and outgoing ring when there may be work, and tested when the platform has answered or failed.
	incoming, outgoing, tested bell

	mu        sync.Mutex
	pairing   pairing
	code      *code
	listening bool
	problems  [3]error
}

// bell wakes one waiter, now or when it next waits.
type bell chan struct{}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

func (ms *Messengers) open(kind platform.Kind, p pairing, secret string, c *code) *line {
	l := &line{Messengers: ms, kind: kind, pairing: p, code: c, incoming: make(bell, 1), outgoing: make(bell, 1), tested: make(bell, 1)}
	l.ctx, l.stop = context.WithCancel(ms.life)
	l.platform = kind.Open(platform.Login{
		Client: func() (engine.Client, error) { return ms.Accounts.Client(kind.Name, p.Account) },
		Secret: secret, Webhook: p.Webhook, VerifyToken: ms.verifyToken(),
	})
	l.keepAt(hearing, func(ctx context.Context) error { return l.platform.Listen(ctx, l) })
	l.keepAt(working, l.work)
	l.keepAt(sending, l.send)
	ms.lines[kind.Name] = l
	return l
}

// keepAt does a duty again whenever it ends, the later the more often it has just done so.
func (l *line) keepAt(d duty, do func(context.Context) error) {
	// At the longest, a day's attempts stay well under Discord's 1,000 sessions.
	const least, most = 250 * time.Millisecond, 2 * time.Minute
	l.running.Go(func() {
		for pause := least; l.ctx.Err() == nil; pause = min(2*pause, most) {
			began := time.Now()
			err := do(l.ctx)
			if l.note(d, err); time.Since(began) > most {
				pause = least
			}
			if l.journal().Healthy() != nil && l.journal().Await(l.ctx) == nil { // no fault of the platform's
				pause = least
			}
			select {
			case <-l.ctx.Done():
			case <-time.After(max(pause, min(failureOf(err).Wait, time.Hour))):
			}
		}
	})
}

func failureOf(err error) *engine.Failure {
	f, _ := errors.AsType[*engine.Failure](err)
	return cmp.Or(f, &engine.Failure{})
}

func (l *line) note(d duty, problem error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.problems[d] = problem; d == hearing {
		l.listening = false
		l.tested.ring()
	}
}

// await returns once the platform is heard, or has failed to be.
func (l *line) await(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-l.tested:
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.problems[hearing]
}

func (l *line) paired() pairing {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pairing
}

// Connected is part of platform.Receiver.
func (l *line) Connected() (chat, last string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listening, l.problems[hearing] = true, nil
	l.tested.ring()
	return l.pairing.Chat, l.pairing.Last
}

// Take is the only way in. It stores what the owner sent in their own chat,
// once, and drops all else unread.
func (l *line) Take(m platform.Incoming) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := &l.pairing
	if _, err := l.Accounts.Client(l.kind.Name, p.Account); err != nil || l.ctx.Err() != nil {
		return cmp.Or(err, l.ctx.Err())
	}
	if !m.Direct || m.ID == "" || m.From == "" {
		return nil
	}
	switch _, repeated, err := taken.Get(l.journal(), l.key(m.ID)); {
	case repeated || err != nil:
		return cmp.Or(err, l.journal().Sync())
	case !m.Forwarded && l.code.opens(m.Text):
		return l.adopt(m)
	case m.From != p.Owner || m.Chat != p.Chat && !l.kind.OneChat:
		return nil
	}
	p.Chat, p.Last = m.Chat, cmp.Or(m.Message, p.Last)
	if at := cmp.Or(m.Time, time.Now()); at.After(p.Heard) {
		p.Heard = at
	}
	kept := l.scrubbed(m)
	kept.Key = l.key(journal.NewID("in"))
	err := l.journal().Commit(inbox.Put(kept.Key, kept), taken.Put(l.key(m.ID), true), pairings.Put(l.kind.Name, *p))
	l.incoming.ring()
	l.outgoing.ring() // the platform's window may have opened
	if err == nil && m.Message != "" {
		go l.platform.Acknowledge(l.ctx, m) //nolint:errcheck // it is only a courtesy
	}
	return err
}
