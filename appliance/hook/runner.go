package hook

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/sandbox"
)

// Sandbox is a place for hooks that the task cannot reach.
type Sandbox interface {
	sandbox.Sandbox
	// Done is closed once it can run nothing more.
	Done() <-chan struct{}
	Close()
}

// Order says what a Sandbox holds.
type Order struct {
	Draft *workspace.Draft
	Files map[string][]byte
	// Scratch is a draft of no task, whose scratch is thus hidden from all.
	Scratch *workspace.Draft
}

// Runner runs the hooks of one task's turn, in sandboxes that it starts on first use.
type Runner struct {
	Draft      *workspace.Draft
	NewScratch func() *workspace.Draft
	Start      func(context.Context, Order) (Sandbox, error)

	mu      sync.Mutex
	open    map[use]Sandbox
	cleanup []func()
}

// use is what a sandbox is for. A set that is trusted anew gets others.
type use struct {
	set    *Set
	guards bool
}

// Run runs a set's hooks for an event, in order and until one objects.
func (r *Runner) Run(ctx context.Context, set *Set, in Input) Answer {
	a := Answer{Verdict: api.Allow}
	input, unreadable := in.Encode()
	for _, h := range set.For(in.Event, in.Tool) {
		sb, err := r.sandbox(ctx, use{set, in.Event.Guards()})
		if err := errors.Join(unreadable, err); err != nil {
			return h.Failed(err)
		}
		if a = a.Stricter(h.Run(ctx, sb, input)); a.Verdict == api.Refuse {
			break
		}
	}
	return a
}

func (r *Runner) sandbox(ctx context.Context, u use) (Sandbox, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if sb := r.open[u]; sb != nil {
		select {
		case <-sb.Done():
		default:
			return sb, nil
		}
	}
	if r.open == nil {
		r.open = map[use]Sandbox{}
	}
	scratch := r.NewScratch()
	discard := func() { _ = scratch.Discard() } // what is left, the next start sweeps up
	sb, err := r.Start(ctx, Order{Draft: r.Draft, Files: u.set.Files, Scratch: scratch})
	if err != nil {
		discard()
		return nil, fmt.Errorf("there is no sandbox to run it in: %w", err)
	}
	r.open[u], r.cleanup = sb, append(r.cleanup, sb.Close, discard)
	return sb, nil
}

// Rest ends the sandboxes. No hook may be running.
func (r *Runner) Rest() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, clean := range r.cleanup {
		clean()
	}
	r.open, r.cleanup = nil, nil
}
