package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

// maxResumes is how often in a row a watch tries again without seeing a new step.
const maxResumes = 5

// action is something that the owner does to a task. It is never repeated.
type action func(context.Context) api.Events

// watch follows one task until it ends or needs an answer that cannot be had here.
type watch struct {
	*app
	view view
	// inline says that requests are put to the owner at the terminal.
	inline   bool
	keyboard keyboard
	// guest says that another agent is making the task's calls, and so hears what comes of them.
	guest bool
	// stopOn are the signals that stop the task.
	stopOn []os.Signal

	task     api.Task
	requests []api.Request // that the task still waits for
	asked    string        // the request that was last put to the owner
	halted   bool          // something other than the owner cut the task short
	seen     int           // the number of the last step
	since    time.Time     // steps before it are old news
}

// view shows what a task does.
type view interface {
	show(api.Event)
	// flush ends a line that is still open.
	flush()
}

func (a *app) watch(v view) *watch {
	return &watch{app: a, view: v, inline: a.log.terminal && isTerminal(os.Stdin), stopOn: []os.Signal{os.Interrupt}}
}

// run acts and follows what comes of it. Ctrl-C stops the task, and a second
// one ends the program as usual.
func (w *watch) run(ctx context.Context, act action) error {
	interrupt, restore := w.notify(ctx, w.stopOn...)
	defer restore()
	context.AfterFunc(interrupt, restore)
	err := w.converse(interrupt, act)
	if interrupt.Err() == nil || w.task.ID == "" {
		return err
	}
	w.log.line(yellow, "Stopping %s.", w.task.ID)
	// A conflict means that there was nothing left to stop.
	if _, err := w.client.Stop(ctx, w.task.ID); err != nil && !hasStatus(err, http.StatusConflict) {
		return err
	}
	w.inline = false
	return w.converse(ctx, w.rejoin)
}

func (w *watch) converse(ctx context.Context, act action) error {
	for {
		if err := w.follow(ctx, act); err != nil {
			return err
		}
		if w.requests = nil; w.task.Status != api.Waiting {
			return nil
		}
		requests, err := w.client.Requests(ctx)
		if err != nil {
			return err
		}
		w.requests = slices.DeleteFunc(requests, func(r api.Request) bool { return r.Task != w.task.ID })
		switch {
		case len(w.requests) == 0: // answered elsewhere just now
			time.Sleep(50 * time.Millisecond)
			act = w.rejoin
		case !w.inline:
			w.leave()
			return nil
		default:
			if act = w.ask(ctx, w.requests[0]); act == nil {
				return nil
			}
		}
	}
}

// leave says what the task waits for, and how to answer.
func (w *watch) leave() {
	for _, r := range w.requests {
		if r.ID != w.asked {
			showRequest(w.log, r)
		}
		showCommands(w.log, r)
	}
}

// follow reads an action's events until the task stops running. Once the
// broker has acknowledged the action, it outlasts the broker.
func (w *watch) follow(ctx context.Context, act action) error {
	defer w.view.flush()
	acknowledged, err := w.read(ctx, act)
	switch {
	case acknowledged:
	case w.task.ID != "" && (hasStatus(err, http.StatusConflict) || hasStatus(err, http.StatusNotFound)):
		w.log.line(yellow, "%v", err) // answered elsewhere while we asked
		w.task.Status = api.Running
	default:
		return cmp.Or(err, errors.New("the broker gave no answer; `factotum tasks list` shows whether it acted"))
	}
	for tries := 0; w.task.Status == api.Running; tries++ {
		if ctx.Err() != nil || tries == maxResumes {
			return fmt.Errorf("lost touch with %s, which may still be running: %w", w.task.ID, cmp.Or(err, io.ErrUnexpectedEOF))
		}
		time.Sleep(time.Duration(tries+1) * 50 * time.Millisecond)
		before := w.seen
		if _, err = w.read(ctx, w.rejoin); w.seen > before {
			tries = 0
		}
	}
	return nil
}

// read takes in one stream, and reports whether it named the task.
func (w *watch) read(ctx context.Context, act action) (acknowledged bool, err error) {
	// Leaving before the first event would start a task that no one can stop.
	stream, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	for event, err := range act(stream) {
		if err != nil {
			return acknowledged, err
		}
		if event.Task != nil && !acknowledged {
			acknowledged = true
			defer context.AfterFunc(ctx, cancel)()
		}
		w.take(ctx, event)
	}
	return acknowledged, nil
}

func (w *watch) take(ctx context.Context, e api.Event) {
	switch {
	case e.Task != nil:
		if w.task.ID == "" {
			w.since = e.Task.Updated
		}
		w.task = *e.Task
	case e.Step != nil:
		if e.Step.Seq <= w.seen || e.Step.Task != w.task.ID || w.seen == 0 && e.Step.Time.Before(w.since) {
			return
		}
		w.seen, w.halted = e.Step.Seq, w.halted || e.Step.Halted != nil && !e.Step.Halted.ByOwner
	case e.WantsInput:
		input := w.in
		if w.inline {
			input = &w.keyboard
		}
		// This fails whenever the program ends without reading everything.
		go w.client.Input(ctx, w.task.ID, io.NopCloser(input)) //nolint:errcheck // see above
	}
	w.view.show(e)
}

// rejoin yields what the watch has missed, and goes on while its task runs.
func (w *watch) rejoin(ctx context.Context) api.Events {
	return func(yield func(api.Event, error) bool) {
		for e, err := range w.client.Follow(ctx, w.task.Conversation, w.seen) {
			if e.Task != nil && e.Task.ID != w.task.ID { // the conversation has moved on
				var ours api.TaskDetail
				ours, err = w.client.Task(ctx, w.task.ID)
				e.Task = &ours.Task
			}
			if !yield(e, err) || e.Task != nil && e.Task.Status != api.Running {
				return
			}
		}
	}
}
