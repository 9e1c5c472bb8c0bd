package broker

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// thread is a conversation in memory. It stays there while its task is active
// or anyone holds it.
type thread struct {
	*conversation.Conversation
	// load replays it, once, outside the broker's lock: a long one must not hold up the others.
	load func() error
	// program is the owner's code, in an exec task that this process began.
	program *program
	// scriptsWaiting counts the calls that would be lost with this process.
	scriptsWaiting atomic.Int32

	// The broker's lock guards these.
	holders  int
	driven   bool
	stopTurn context.CancelFunc
}

func (th *thread) task() api.Task {
	return conversation.Read(th.Conversation, func(s *conversation.State) api.Task { return s.Task.Task })
}

// hold returns a conversation's thread or, for no id, a new one. The caller
// must release it.
func (b *Broker) hold(id string) (*thread, error) {
	b.mu.Lock()
	th := b.threads[id]
	if th == nil {
		th = b.newThread(id)
		b.threads[th.ID] = th
	}
	th.holders++
	b.mu.Unlock()
	if err := th.load(); err != nil {
		b.release(th)
		return nil, err
	}
	return th, nil
}

func (b *Broker) newThread(id string) *thread {
	th := &thread{load: func() error { return nil }}
	if id == "" {
		th.Conversation = conversation.New(b.journal)
	} else {
		th.Conversation = conversation.Stored(b.journal, id)
		th.load = sync.OnceValue(th.Replay)
	}
	th.Noted = b.files.scribe.Wake
	return th
}

// holdTask returns the thread that a task belongs to. An active one is found
// without the journal, so that it can be stopped while the disk is full.
func (b *Broker) holdTask(id string) (*thread, error) {
	if b.journal.Healthy() != nil {
		for _, th := range b.active() {
			if th.task().ID == id {
				return b.hold(th.ID)
			}
		}
	}
	task, found, err := conversation.Tasks.Get(b.journal, id)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, api.NotFound("there is no task %q", id).WithHint("See `factotum tasks list`")
	}
	return b.hold(task.Conversation)
}

func (b *Broker) release(th *thread) {
	b.mu.Lock()
	defer b.mu.Unlock()
	th.holders--
	b.evict(th)
}

func (b *Broker) evict(th *thread) {
	if th.holders == 0 && !th.driven && !th.status().Active() {
		delete(b.threads, th.ID)
	}
}

func (th *thread) status() api.Status {
	return conversation.Read(th.Conversation, func(s *conversation.State) api.Status { return s.Status })
}

// active returns the threads whose task runs or waits.
func (b *Broker) active() []*thread {
	b.mu.Lock()
	all := slices.Collect(maps.Values(b.threads))
	b.mu.Unlock()
	return slices.DeleteFunc(all, func(th *thread) bool { return !th.status().Active() })
}

// wake makes sure that a thread's active task is being driven.
func (b *Broker) wake(th *thread) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !th.driven && b.life.Err() == nil {
		th.driven = true
		b.drivers.Go(func() { b.drive(th) })
	}
}

// drive takes turns for as long as the conversation has an active task.
func (b *Broker) drive(th *thread) {
	var err error
	for {
		ctx, stop := context.WithCancel(b.life)
		b.mu.Lock()
		goOn := err == nil && ctx.Err() == nil && th.status().Active()
		th.driven, th.stopTurn = goOn, stop
		b.evict(th)
		b.mu.Unlock()
		if !goOn {
			stop()
			return
		}
		id := th.task().ID
		t := &task{Broker: b, id: id, thread: th, conversation: th.Conversation, draft: b.workspace.Draft(id)}
		if err = t.turn(ctx); err != nil && b.life.Err() == nil {
			slog.Error("a task cannot go on until the owner's next message", "error", b.brief(err.Error()))
		}
		stop()
		t.paused()
	}
}

// interrupt ends the turn that is being taken in a thread, if any.
func (b *Broker) interrupt(th *thread) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if th.stopTurn != nil {
		th.stopTurn()
	}
}

// loadActive loads the tasks that run or wait, and clears away what others left.
func (b *Broker) loadActive() error {
	if err := conversation.Shelve(b.journal); err != nil {
		return err
	}
	ids, err := conversation.Active.Last(b.journal, 0)
	if err != nil {
		return err
	}
	open := map[string]bool{}
	for _, id := range ids {
		th, err := b.hold(id)
		if err != nil {
			return err
		}
		open[th.task().ID] = true
		b.release(th)
	}
	return b.workspace.Sweep(func(task string) bool { return open[task] })
}

// Resume goes on with the tasks that were running when the last broker ended.
// Those that wait for the owner go on waiting.
func (b *Broker) Resume() {
	b.finishUndos()
	for _, th := range b.active() {
		if th.status() == api.Running {
			b.wake(th)
		}
	}
}

// Busy reports whether exiting now would interrupt anything.
func (b *Broker) Busy() bool {
	return slices.ContainsFunc(b.active(), func(th *thread) bool {
		return th.status() == api.Running || th.scriptsWaiting.Load() > 0
	})
}

// Announce tells the owner, in every running task, of something that holds it up.
func (b *Broker) Announce(text string) {
	for _, th := range b.active() {
		if th.status() == api.Running {
			_ = th.Record(conversation.Add(api.Step{Notice: &api.Notice{Text: text}})) // it is only a courtesy
		}
	}
}
