package broker

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// Channel is all that an agent can do, and only for the task that it was
// handed out for. Calls belong to the turn, so they outlive an agent that dies.
type Channel struct {
	task *task
	// log holds the exchange with the model: the task's conversation, or a subagent's own.
	log *conversation.Conversation
	// parent is the call that started a subagent, and roles lead to it.
	parent string
	roles  []string
	turn   context.Context
	stop   context.CancelFunc
	work   sync.WaitGroup
	// seen is the last step that the agent was told of.
	seen atomic.Int64

	mu      sync.Mutex
	claimed map[string]bool
	typing  io.WriteCloser
}

func newChannel(ctx context.Context, t *task) *Channel {
	ch := &Channel{task: t, log: t.conversation, claimed: map[string]bool{}}
	ch.turn, ch.stop = context.WithCancel(ctx)
	return ch
}

func (ch *Channel) close() {
	ch.mu.Lock()
	ch.stop()
	ch.mu.Unlock()
	ch.work.Wait()
}

// think runs agents until the turn is over. One that dies is replaced, unless
// that keeps happening with no reply in between.
func (ch *Channel) think() error {
	const attempts = 5
	lastReply := func(s *conversation.State) *api.Reply { return s.Task.LastReply }
	for deaths := 0; !conversation.Read(ch.log, (*conversation.State).TurnOver); {
		before := conversation.Read(ch.log, lastReply)
		err := ch.task.runAgent(ch.turn, ch)
		if ch.turn.Err() != nil {
			return ch.turn.Err()
		}
		if conversation.Read(ch.log, lastReply) != before {
			deaths = 0
		}
		if deaths++; deaths == attempts {
			return errors.Join(errors.New("the agent process keeps stopping"), err)
		}
	}
	return nil
}

// join counts the caller as part of the turn, unless that has ended.
func (ch *Channel) join() (leave func(), err error) {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if ch.turn.Err() != nil {
		return nil, errStopped
	}
	ch.work.Add(1)
	return ch.work.Done, nil
}

// Perform runs a call of the last reply, once, and waits for its result.
func (ch *Channel) Perform(ctx context.Context, id string) error {
	unfinished := func(s *conversation.State) *api.Call {
		calls := s.Task.Unfinished()
		if i := slices.IndexFunc(calls, func(c api.Call) bool { return c.ID == id }); i >= 0 {
			return &calls[i]
		}
		return nil
	}
	ch.mu.Lock()
	if c := conversation.Read(ch.log, unfinished); c != nil && !ch.claimed[id] && ch.turn.Err() == nil {
		ch.claimed[id] = true
		ch.work.Go(func() { ch.run(*c) })
	}
	ch.mu.Unlock()
	return ch.log.Wait(ctx, func(s *conversation.State) bool { return unfinished(s) == nil })
}

// run leaves a call's result in the task's conversation and, for a subagent, in its log too.
func (ch *Channel) run(wish api.Call) {
	if ch.parent == "" {
		_, _ = ch.task.newCall(api.ByAgent, wish).run(ch.turn)
		return
	}
	own := wish
	own.Parent, own.Roles = ch.parent, ch.roles
	c := ch.task.newCall(api.BySubagent, own)
	_ = ch.log.Record(conversation.Add(api.Step{Started: &api.Started{Call: wish}})) // it has no disk to fail
	_, _ = c.run(ch.turn)
	result := *c.result
	result.Parent = ""
	_ = ch.log.Record(conversation.Add(api.Step{Result: &result}))
}

// Halt ends the turn with a reason for the owner.
func (ch *Channel) Halt(reason string) error {
	leave, err := ch.join()
	if err != nil {
		return err
	}
	defer leave()
	return ch.task.haltIn(ch.log, reason)
}
