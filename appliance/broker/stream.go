package broker

import (
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// Stream is a conversation's events. Its reader must close it.
type Stream struct {
	*conversation.Follower
	release func()
}

// Close stops following.
func (s *Stream) Close() {
	s.Follower.Close()
	s.release()
}

// Follow streams a conversation, from the step after the given one.
func (b *Broker) Follow(id string, after int) (*Stream, error) {
	if id == "" {
		return nil, api.BadInput("name a conversation")
	}
	th, err := b.hold(id)
	if err != nil {
		return nil, err
	}
	return &Stream{th.Follow(after), func() { b.release(th) }}, nil
}

// act makes a change for the owner, sets the task going and follows it. It
// takes over the caller's hold on the thread.
func (b *Broker) act(th *thread, durable bool, change conversation.Change) (*Stream, error) {
	var steps []api.Step
	follower, err := th.Act(func(s *conversation.State) (_ []api.Step, err error) {
		steps, err = change(s)
		return steps, err
	}, durable)
	// Even a change that the disk has not taken stands, so it must be acted on.
	if slices.ContainsFunc(steps, func(step api.Step) bool { return step.Halted != nil }) {
		b.interrupt(th)
	}
	if len(steps) > 0 {
		b.wake(th)
	}
	if err != nil {
		b.release(th)
		return nil, err
	}
	return &Stream{follower, func() { b.release(th) }}, nil
}
