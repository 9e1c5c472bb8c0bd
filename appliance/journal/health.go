package journal

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"
)

// retry is how often a disk that took nothing is tried again.
const retry = 250 * time.Millisecond

// Healthy returns nil unless the disk failed the last commit, and does so again.
// Whoever is about to take on new work asks, so that it is refused untouched.
func (j *Journal) Healthy() error {
	if !j.failing.Load() {
		return nil
	}
	return j.Sync()
}

// Await returns once every earlier write is on disk, however long that takes.
func (j *Journal) Await(ctx context.Context) error {
	for j.Sync() != nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retry):
		}
	}
	return nil
}

// fail keeps trying, so that what is queued reaches the disk as soon as there is room.
func (j *Journal) fail(err error) error {
	j.failing.Store(true)
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.closed {
		j.syncIn(retry)
	}
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return stall{fmt.Errorf("the disk is full, so nothing is recorded or done until you make room: %w", err)}
	}
	return stall{fmt.Errorf("writing the journal: %w", err)}
}

type stall struct{ error }

func (s stall) Unwrap() error { return s.error }

// Stalled reports whether an error came of a disk that took nothing, so that it is worth trying again after Await.
func Stalled(err error) bool {
	_, stalled := errors.AsType[stall](err)
	return stalled
}
