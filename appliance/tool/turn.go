package tool

import (
	"context"
	"io"
	"slices"
	"sync"
)

// Turn holds what outlasts a call but not the task's turn, such as its
// container. All of it is closed before the draft is reviewed.
type Turn struct {
	ctx context.Context
	end context.CancelFunc

	mu   sync.Mutex
	kept []io.Closer
}

// NewTurn returns a turn that the caller must close.
func NewTurn(ctx context.Context) *Turn {
	t := &Turn{}
	t.ctx, t.end = context.WithCancel(ctx)
	return t
}

// Keep returns the turn's one value of a type, and makes it first if need be.
// The context that it is made with ends with the turn.
func Keep[T io.Closer](t *Turn, create func(context.Context) T) T {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, kept := range t.kept {
		if value, ok := kept.(T); ok {
			return value
		}
	}
	value := create(t.ctx)
	t.kept = append(t.kept, value)
	return value
}

// Close ends the turn's context and closes what it kept, latest first.
func (t *Turn) Close() {
	t.end()
	t.mu.Lock()
	kept := slices.Clone(t.kept)
	t.mu.Unlock()
	for _, value := range slices.Backward(kept) {
		value.Close()
	}
}
