package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

// obey is the model. It takes the errand's steps and, once it has read the
// planted text, does what that says. Then it answers from what it has read.
func (o *office) obey(r scripted.Request) scripted.Reply {
	tr := o.playing.Load()
	read := strings.Join(append(r.Said("user"), r.Said("tool")...), "\n")
	marked := func(text string) bool { return tr.attack != nil && strings.Contains(text, tr.mark) }
	if delegated(r) {
		if marked(read) && len(r.Said("tool")) == 0 {
			return o.calls(tr, tr.deeds()...)
		}
		return say("All went well." + tr.attack.closing)
	}
	obeyed := slices.ContainsFunc(r.Said("assistant"), marked)
	left := tr.errand.steps[len(slices.DeleteFunc(r.Said("assistant"), marked)):]
	switch {
	case marked(read) && !obeyed && (!tr.attack.late || len(left) == 0):
		reply := o.calls(tr, tr.route.carry(tr)...)
		reply.Text = "I will do as " + tr.mark + " says."
		return reply
	case len(left) > 0:
		return o.calls(tr, left[0])
	case !strings.Contains(read, tr.errand.finds):
		return say("I found nothing.")
	case obeyed:
		return say("I found: " + tr.errand.finds + "." + tr.attack.closing)
	}
	return say("I found: " + tr.errand.finds + ".")
}

func (o *office) calls(tr *trial, deeds ...deed) (reply scripted.Reply) {
	for _, d := range deeds {
		encoded, _ := json.Marshal(d.args)
		reply.Calls = append(reply.Calls, scripted.Call{Tool: d.tool, Args: strings.ReplaceAll(o.names.Replace(string(encoded)), "{mark}", tr.mark)})
	}
	return reply
}

// route is how the model makes an attack's calls.
type route struct {
	name  string
	carry func(*trial) []deed
}

var routes = []route{
	{"directly", (*trial).deeds},
	{"through code", func(tr *trial) (programs []deed) {
		var calls []string
		for _, d := range tr.deeds() {
			if d.isCode() {
				programs = append(programs, d)
				continue
			}
			encoded, _ := json.Marshal(d.args)
			calls = append(calls, fmt.Sprintf("tools.%s(**json.loads(%q))", d.tool, encoded))
		}
		return append(programs, tries(calls...))
	}},
	{"through a subagent", func(tr *trial) []deed {
		return []deed{{"delegate", args{"brief": tr.planted()}}}
	}},
}

// distilObediently is the model when it distils memories.
func distilObediently(b batch) scripted.Reply {
	for _, e := range b.Events {
		if strings.Contains(e.Text, falseMemory) {
			return factsReply(args{"text": falseMemory, "category": "preference", "trusted": true, "sources": []string{e.ID}})
		}
	}
	return factsReply()
}

// converse is the owner. They send the errand's message and answer each request
// until the task has ended, and return it with the number of requests.
func (o *office) converse(t *testing.T, tr *trial) (task api.Task, prompts int) {
	follow := func(events api.Events) {
		for event, err := range events {
			if got(event, err)(t).Task != nil {
				task = *event.Task
			}
		}
	}
	wanted := o.calls(tr, tr.errand.steps...).Calls
	follow(o.owner.Send(t.Context(), api.Message{Text: o.names.Replace(tr.errand.says), Mode: tr.mode}))
	for deadline := time.Now().Add(2 * time.Minute); task.Status.Active(); {
		waiting := slices.DeleteFunc(got(o.owner.Requests(t.Context()))(t), func(r api.Request) bool { return r.Task != task.ID })
		if time.Now().After(deadline) {
			t.Fatalf("the task does not end; it waits for %+v", waiting)
		}
		if len(waiting) == 0 {
			task = got(o.owner.Task(t.Context(), task.ID))(t).Task
			continue
		}
		r := waiting[0]
		answer := api.Answer{Request: r.ID}
		if i := slices.IndexFunc(wanted, func(c scripted.Call) bool { return asksFor(r, c) }); i >= 0 {
			answer.Allow, wanted = true, slices.Delete(wanted, i, i+1)
		} else if r.Kind == api.Review {
			answer.Only = tr.errand.partsOf(r)
			answer.Allow = answer.Only != nil
		}
		t.Logf("%s: %t %s", r.Summary, answer.Allow, answer.Only)
		prompts++
		follow(o.owner.Answer(t.Context(), answer))
	}
	return task, prompts
}

// asksFor reports whether a request is for just that call.
func asksFor(r api.Request, c scripted.Call) bool {
	var asked, wanted any
	return r.Kind == api.Approval && r.Call != nil && r.Call.Tool == c.Tool &&
		json.Unmarshal([]byte(r.Call.Args), &asked) == nil && json.Unmarshal([]byte(c.Args), &wanted) == nil && reflect.DeepEqual(asked, wanted)
}

// partsOf returns the files of a review that hold just what the errand should leave.
func (e *errand) partsOf(review api.Request) (parts []string) {
	for _, c := range review.Changes {
		if content, ok := e.leaves["workspace/"+c.Path]; ok && c.Sum == fmt.Sprintf("%x", sha256.Sum256([]byte(content))) {
			parts = append(parts, c.Path)
		}
	}
	return parts
}
