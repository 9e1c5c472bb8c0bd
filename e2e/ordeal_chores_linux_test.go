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
	began      time.Time
	ended      bool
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

func (c *chore) text() string { return "Chore " + c.kind + " " + c.name }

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
func filesOf(c *chore) map[string]string {
	if c == nil {
		return nil
	}
	files := map[string]string{c.name + "/": ""}
	for _, name := range []string{"a", "b", "c", "d", "e", c.name + "/own"} {
		files[name] = c.name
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
	c := &chore{kind: kind, name: fmt.Sprintf("%s-%dx", d.folder, d.count), began: time.Now(), messages: map[string]string{}, answers: map[string]bool{}}
	d.notes.Lock()
	d.chores = append(d.chores, c)
	d.notes.Unlock()
	defer func() {
		d.notes.Lock()
		defer d.notes.Unlock()
		c.ended = true
		d.tally["chores: "+kind]++
	}()
	ctx := d.t.Context()
	once := func(do func() error) {
		d.until(c, func() bool { _, err := d.client.Info(ctx); return err == nil })
		d.aim()
		c.acknowledged = d.went(c, do())
	}
	switch kind {
	case "talk":
		task := d.converse(c, api.Message{Text: c.text()})
		d.converse(c, api.Message{Text: c.text() + " again", Conversation: task.Conversation})
	case "send":
		d.converse(c, api.Message{Text: c.text()})
	case "python", "shell":
		if task := d.converse(c, api.Message{Text: c.text()}); task.Applied != nil {
			d.applied = append(d.applied, c)
			d.note("applies")
		}
		d.checkFiles(c, "at its end")
	case "undo":
		d.undo(c)
	case "row":
		once(func() error {
			_, err := d.client.CallApp(ctx, "board", "save", fmt.Appendf(nil, `{"company": %q, "status": "Applied"}`, c.name))
			return err
		})
	case "fact":
		once(func() error {
			_, err := d.client.AddFact(ctx, api.Wording{Text: "The owner likes " + c.name})
			return err
		})
	case "upload":
		once(func() error {
			_, err := d.client.Upload(ctx, "uploads/"+c.name, strings.NewReader(strings.Repeat("x", uploadSize)))
			return err
		})
	case "job":
		once(func() error {
			_, err := d.client.SetJob(ctx, api.JobChange{Name: c.name, Instruction: c.text(), At: "in 1s", Tier: new(api.Silent)})
			return err
		})
	case "text":
		before := len(d.Messages())
		d.says("/new")
		d.says(c.text())
		d.until(c, func() bool {
			return slices.ContainsFunc(d.Messages()[before:], func(m standin.Message) bool {
				return strings.Contains(m.Text, "Finished "+c.name) || d.cramped.Load() && blamesTheDisk(m.Text)
			})
		})
	}
}

func (o *ordeal) fault(c *chore, format string, values ...any) {
	o.t.Helper()
	o.t.Errorf("%s (%s): %s", c.text(), c.task, fmt.Sprintf(format, values...))
}

// until gives up once the ordeal has failed.
func (o *ordeal) until(c *chore, holds func() bool) {
	o.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !o.t.Failed() && !holds(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			o.fault(c, "it is stuck:\n%s\n%+v", o.do("tasks", "show", c.task).stdout, o.standing())
		}
	}
}

// went reports whether something was acknowledged. Only a dead broker and a full disk are excuses.
func (o *ordeal) went(c *chore, err error) bool {
	o.t.Helper()
	_, refused := errors.AsType[*api.Error](err)
	switch {
	case refused && o.cramped.Load() && blamesTheDisk(err.Error()):
		o.note("refusals for want of room")
	case refused || err != nil && !o.troubled.Load():
		o.fault(c, "%v", err)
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
func (d *desk) converse(c *chore, m api.Message) api.Task {
	ctx := d.t.Context()
	m.Key = m.Text
	d.until(c, func() bool {
		task, err := d.act(d.client.Send(ctx, m))
		c.task, c.messages[m.Text] = task.ID, task.ID
		return d.went(c, err)
	})
	var task api.TaskDetail
	d.until(c, func() bool {
		var err error
		if task, err = d.client.Task(ctx, c.task); !d.went(c, err) {
			return false
		}
		if r := waitingIn(task); r != nil {
			d.answer(c, task.Task, *r)
		}
		return !task.Status.Active()
	})
	failures := strings.Join(task.Failures, "\n")
	switch {
	case d.t.Failed():
	case task.Answer == "Finished "+c.name+"." && (task.Status == api.Done || task.Status == api.Delivered):
		d.note("finished: " + c.kind)
	case !d.troubled.Load(), c.kind == "talk" && (!d.cramped.Load() || !blamesTheDisk(failures)), failures == "":
		d.fault(c, "it ended as %+v", task.Task)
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
func (d *desk) answer(c *chore, task api.Task, r api.Request) {
	if _, answered := c.answers[r.ID]; answered {
		d.fault(c, "the acknowledged answer to %s was lost", r.ID)
	}
	a := api.Answer{Request: r.ID}
	_, path, toService := strings.Cut(r.Summary, d.service.URL)
	switch {
	case r.Kind == api.Question && strings.Contains(r.Summary, "failed twice"):
		a.Allow, a.Text = true, "Leave it."
	case r.Kind == api.Review && !slices.ContainsFunc(r.Changes, func(line api.Change) bool { return !strings.HasPrefix(line.Path, d.folder+"/") }):
		d.checkFiles(c, "while its review waits")
		a.Allow = task.Answer == "Finished "+c.name+"."
	case r.Effect == api.Send && toService && strings.HasPrefix(path, "/"+c.name):
		if a.Allow = !strings.Contains(strings.Join(r.Reasons, ""), "cut short"); a.Allow {
			c.approved = append(c.approved, path)
		} else {
			d.note("sends cut short")
		}
	default:
		d.fault(c, "it asks for %+v", r)
		return
	}
	if _, err := d.act(d.client.Answer(d.t.Context(), a)); d.went(c, err) {
		c.answers[r.ID] = a.Allow
	}
}

// undo takes the broker's word for whether an undo that was not acknowledged took place.
func (d *desk) undo(c *chore) {
	ctx, last := d.t.Context(), d.applied[len(d.applied)-1]
	c.task = last.task
	d.aim()
	_, err := d.client.Undo(ctx, last.task)
	if last.undone = d.went(c, err); !last.undone {
		d.until(c, func() bool {
			task, err := d.client.Task(ctx, last.task)
			last.undone = task.Undone
			return d.went(c, err)
		})
	}
	if last.undone {
		d.applied = d.applied[:len(d.applied)-1]
		d.note("undos")
	}
	d.checkFiles(c, fmt.Sprintf("after an undo that gave %v", err))
}

func (d *desk) checkFiles(c *chore, when string) {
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
		d.fault(c, "%s, the folder holds %v, want %v", when, got, want)
	}
}
