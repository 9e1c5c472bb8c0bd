package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/e2e/standin"
	"github.com/factotum/factotum/examples/scripted"
)

var choreKinds = []string{"talk", "send", "python", "shell", "undo", "row", "fact", "upload", "job", "text"}

const uploadSize = 100_000

// chore is one thing that the owner did in an ordeal, and what they were told of it.
type chore struct {
	kind, name string
	// acknowledged is for the kinds that are not tried again.
	acknowledged bool
	// messages holds the task that took each text, and answers whether each request was allowed.
	messages map[string]string
	answers  map[string]bool
	// approved are the service's paths for which a yes may have got through.
	approved []string
	task     string
	undone   bool
}

func (e *chore) text() string { return "Chore " + e.kind + " " + e.name }

// model does the chore that the latest message names. It tries a failed call
// again, as a real one would, even a send.
func (o *ordeal) model(r scripted.Request) scripted.Reply {
	var kind, name, desk string
	for _, said := range r.Said("user") {
		if at := strings.LastIndex(said, "Chore "); at >= 0 {
			_, _ = fmt.Sscan(said[at+len("Chore "):], &kind, &name)
			desk, _, _ = strings.Cut(name, "-")
		}
	}
	steps := map[string][]scripted.Reply{
		"send": {
			post(o.service.URL+"/"+name, "x"),
			use("run_javascript", args{"code": fmt.Sprintf("await fetch('%s/%s/script', {method: 'POST'}); console.log('all went', 'well')", o.service.URL, name)}),
		},
		"python": {python(fmt.Sprintf(`import os, shutil
if os.path.exists(%[1]q): shutil.rmtree(%[1]q)
os.makedirs("%[1]s/%[2]s")
for n in [*"abcde", "%[2]s/own"]:
    with open("%[1]s/" + n, "w") as f: f.write(%[2]q)
print("all went", "well")`, desk, name))},
		"shell": {sh(fmt.Sprintf(`set -e; mkdir -p %[1]s; rm -r %[1]s; mkdir -p %[1]s/%[2]s; for n in a b c d e %[2]s/own; do printf %[2]s > %[1]s/$n; done; echo all went "well"`, desk, name))},
	}[kind]
	done, failed := 0, 0
	for _, result := range r.Said("tool") {
		if strings.Contains(result, "all went well") || done == 0 && strings.Contains(result, "200 OK") {
			done++
		} else {
			failed++
		}
	}
	switch {
	case done >= len(steps):
		return say("Finished " + name + ".")
	case failed >= 2:
		return say("Gave up.")
	}
	return steps[done]
}

// filesOf is what a desk's folder holds after a chore that writes.
func filesOf(e *chore) map[string]string {
	if e == nil {
		return nil
	}
	files := map[string]string{e.name + "/": ""}
	for _, name := range []string{"a", "b", "c", "d", "e", e.name + "/own"} {
		files[name] = e.name
	}
	return files
}

// desk does one chore at a time, and has a folder of the workspace to itself.
type desk struct {
	*ordeal
	folder   string
	random   *rand.Rand
	hasPhone bool
	count    int
	// applied are the chores whose files were applied and not undone.
	applied []*chore
}

func (d *desk) workUntil(over func() bool) {
	for {
		for _, i := range d.random.Perm(len(choreKinds)) {
			if over() || d.t.Failed() {
				return
			}
			d.runChore(choreKinds[i])
		}
	}
}

func (d *desk) runChore(kind string) {
	if kind == "text" && !d.hasPhone || kind == "undo" && len(d.applied) == 0 || d.t.Failed() {
		return
	}
	d.count++
	e := &chore{kind: kind, name: fmt.Sprintf("%s-%dx", d.folder, d.count), messages: map[string]string{}, answers: map[string]bool{}}
	d.notes.Lock()
	d.chores = append(d.chores, e)
	d.notes.Unlock()
	d.note("chores: " + kind)
	ctx := d.t.Context()
	once := func(do func() error) {
		d.until(e, func() bool { _, err := d.client.Info(ctx); return err == nil })
		d.aim()
		e.acknowledged = d.went(e, do())
	}
	switch kind {
	case "talk":
		task := d.converse(e, api.Message{Text: e.text()})
		d.converse(e, api.Message{Text: e.text() + " again", Conversation: task.Conversation})
	case "send":
		d.converse(e, api.Message{Text: e.text()})
	case "python", "shell":
		if task := d.converse(e, api.Message{Text: e.text()}); task.Applied != nil {
			d.applied = append(d.applied, e)
			d.note("applies")
		}
		d.checkFiles(e, "at its end")
	case "undo":
		d.undo(e)
	case "row":
		once(func() error {
			_, err := d.client.CallApp(ctx, "board", "save", fmt.Appendf(nil, `{"company": %q, "status": "Applied"}`, e.name))
			return err
		})
	case "fact":
		once(func() error {
			_, err := d.client.AddFact(ctx, api.Wording{Text: "The owner likes " + e.name})
			return err
		})
	case "upload":
		once(func() error {
			_, err := d.client.Upload(ctx, "uploads/"+e.name, strings.NewReader(strings.Repeat("x", uploadSize)))
			return err
		})
	case "job":
		once(func() error {
			_, err := d.client.SetJob(ctx, api.JobChange{Name: e.name, Instruction: e.text(), At: "in 1s", Tier: new(api.Silent)})
			return err
		})
	case "text":
		before := len(d.Messages())
		d.says("/new")
		d.says(e.text())
		d.until(e, func() bool {
			return slices.ContainsFunc(d.Messages()[before:], func(m standin.Message) bool {
				return strings.Contains(m.Text, "Finished "+e.name) || d.cramped.Load() && blamesTheDisk(m.Text)
			})
		})
	}
}

func (o *ordeal) fault(e *chore, format string, values ...any) {
	o.t.Helper()
	o.t.Errorf("%s (%s): %s", e.text(), e.task, fmt.Sprintf(format, values...))
}

// until gives up once the ordeal has failed.
func (o *ordeal) until(e *chore, holds func() bool) {
	o.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !o.t.Failed() && !holds(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.fault(e, "it is stuck, and the chat ends with:\n%s", o.transcript()[max(0, len(o.transcript())-300):])
		}
	}
}

// went reports whether something was acknowledged. Only a dead broker and a full disk are excuses.
func (o *ordeal) went(e *chore, err error) bool {
	o.t.Helper()
	_, refused := errors.AsType[*api.Error](err)
	switch {
	case refused && o.cramped.Load() && blamesTheDisk(err.Error()):
		o.note("refusals for want of room")
	case refused || err != nil && !o.troubled.Load():
		o.fault(e, "%v", err)
	}
	return err == nil
}

// act returns the task as an action's acknowledgement has it, once that task stops running.
func (d *desk) act(events api.Events) (task api.Task, err error) {
	d.aim()
	for event, err := range events {
		if err != nil && task.ID == "" {
			return task, err
		}
		if event.Task != nil && task.ID == "" {
			task = *event.Task
			d.aim()
		}
	}
	return task, nil
}

// converse sends a message until it is acknowledged, and sees its task through.
func (d *desk) converse(e *chore, m api.Message) api.Task {
	ctx := d.t.Context()
	m.Key = m.Text
	d.until(e, func() bool {
		task, err := d.act(d.client.Send(ctx, m))
		e.task, e.messages[m.Text] = task.ID, task.ID
		return d.went(e, err)
	})
	var task api.TaskDetail
	d.until(e, func() bool {
		var err error
		if task, err = d.client.Task(ctx, e.task); !d.went(e, err) {
			return false
		}
		if r := waitingIn(task); r != nil {
			d.answer(e, task.Task, *r)
		}
		return !task.Status.Active()
	})
	failures := strings.Join(task.Failures, "\n")
	switch {
	case d.t.Failed():
	case task.Answer == "Finished "+e.name+"." && (task.Status == api.Done || task.Status == api.Delivered):
		d.note("finished: " + e.kind)
	case !d.troubled.Load(), e.kind == "talk" && !(d.cramped.Load() && blamesTheDisk(failures)), failures == "":
		d.fault(e, "it ended as %+v", task.Task)
	}
	return task.Task
}

func waitingIn(task api.TaskDetail) *api.Request {
	for _, step := range task.Steps {
		if step.Request != nil && answerTo(step.Request.ID, task) == nil {
			return step.Request
		}
	}
	return nil
}

func answerTo(request string, task api.TaskDetail) *api.Answer {
	for _, step := range task.Steps {
		if step.Answer != nil && step.Answer.Request == request {
			return step.Answer
		}
	}
	return nil
}

// answer allows only what the chore asked for, and no send that may have been made.
func (d *desk) answer(e *chore, task api.Task, r api.Request) {
	if _, answered := e.answers[r.ID]; answered {
		d.fault(e, "the acknowledged answer to %s was lost", r.ID)
	}
	a := api.Answer{Request: r.ID}
	_, path, toService := strings.Cut(r.Summary, d.service.URL)
	switch {
	case r.Kind == api.Question && strings.Contains(r.Summary, "failed twice"):
		a.Allow, a.Text = true, "Leave it."
	case r.Kind == api.Review && !slices.ContainsFunc(r.Changes, func(c api.Change) bool { return !strings.HasPrefix(c.Path, d.folder+"/") }):
		d.checkFiles(e, "while its review waits")
		a.Allow = task.Answer == "Finished "+e.name+"."
	case r.Effect == api.Send && toService && strings.HasPrefix(path, "/"+e.name):
		if a.Allow = !strings.Contains(strings.Join(r.Reasons, ""), "cut short"); a.Allow {
			e.approved = append(e.approved, path)
		} else {
			d.note("sends cut short")
		}
	default:
		d.fault(e, "it asks for %+v", r)
		return
	}
	if _, err := d.act(d.client.Answer(d.t.Context(), a)); d.went(e, err) {
		e.answers[r.ID] = a.Allow
	}
}

// undo takes the broker's word for whether an undo that was not acknowledged took place.
func (d *desk) undo(e *chore) {
	ctx, last := d.t.Context(), d.applied[len(d.applied)-1]
	e.task = last.task
	d.aim()
	_, err := d.client.Undo(ctx, last.task)
	if last.undone = d.went(e, err); !last.undone {
		d.until(e, func() bool {
			task, err := d.client.Task(ctx, last.task)
			last.undone = task.Undone
			return d.went(e, err)
		})
	}
	if last.undone {
		d.applied = d.applied[:len(d.applied)-1]
		d.note("undos")
	}
	d.checkFiles(e, fmt.Sprintf("after an undo that gave %v", err))
}

func (d *desk) checkFiles(e *chore, when string) {
	var last *chore
	if len(d.applied) > 0 {
		last = d.applied[len(d.applied)-1]
	}
	got, folder := map[string]string{}, os.DirFS(d.path(d.folder))
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && name != "." {
			data, _ := fs.ReadFile(folder, name)
			got[name+map[bool]string{true: "/"}[entry.IsDir()]] = string(data)
		}
		return err
	})
	if want := filesOf(last); !maps.Equal(got, want) && !d.t.Failed() {
		d.fault(e, "%s, the folder holds %v, want %v", when, got, want)
	}
}
