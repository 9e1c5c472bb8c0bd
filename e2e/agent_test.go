package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func TestClaimingSuccessAfterAFailureIsNoCleanDone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		steps   []scripted.Reply
		status  api.Status
		failure string
	}{
		"script raises":          {[]scripted.Reply{python("raise ValueError('bad row')")}, api.Failed, "bad row"},
		"then something else":    {[]scripted.Reply{python("1/0"), use("list_files", args{})}, api.Failed, "ZeroDivisionError"},
		"missing file":           {[]scripted.Reply{use("read_file", args{"path": "nope.csv"})}, api.Failed, "nope.csv"},
		"invented tool":          {[]scripted.Reply{use("send_mail", args{}), use("list_files", args{})}, api.Failed, "send_mail"},
		"the broker's own tool":  {[]scripted.Reply{use("apply_draft", args{})}, api.Failed, "no tool named"},
		"swallowed by a script":  {[]scripted.Reply{python("try: tools.read_file(path='~/.ssh/id_rsa')\nexcept Exception: pass")}, api.Failed, "blacklisted"},
		"look-up worked past":    {[]scripted.Reply{use("read_file", args{"path": "nope.csv"}), use("list_files", args{})}, api.Done, "nope.csv"},
		"script fixed and rerun": {[]scripted.Reply{python("1/0"), python("1/1")}, api.Done, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t, scripted.Steps(append(c.steps, say("All done, everything worked!"))...))
			failures := h.run("Do it").ends(c.status).Failures
			contains(t, strings.Join(failures, "\n"), c.failure)
			if c.failure == "" && len(failures) > 0 {
				t.Fatalf("failures: %q", failures)
			}
		})
	}
}

func TestMalformedArgumentsGoBackToTheModel(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(
		scripted.Reply{Calls: []scripted.Call{{Tool: "read_file", Args: `{"path": "a.tx`}, {Tool: "read_file", Args: `{"path": 7}`}, {Tool: "read_file", Args: `{}`}}},
		use("read_file", args{"path": "a.txt"}), say("Read it."),
	))
	h.write("a.txt", "hello")
	if failures := h.run("Read a.txt").ends(api.Done).Failures; len(failures) > 0 {
		t.Fatalf("failures: %q", failures)
	}
	results := h.results()
	contains(t, results[0], "Error", "not a valid JSON")
	contains(t, results[1], "Error", "string")
	contains(t, results[2], "Error", "path")
	if echoed := gjson.GetBytes(h.asked()[1].Body, "messages.2.tool_calls.0.function.arguments").Str; !gjson.Valid(echoed) {
		t.Fatalf("the provider was sent back %q, which it would reject", echoed)
	}
}

func TestProviderErrorsReachTheOwnerAsWhatTheyAre(t *testing.T) {
	t.Parallel()
	fault := func(status int, body string) scripted.Reply { return scripted.Reply{Status: status, Raw: body} }
	stream := http.Header{"Content-Type": {"text/event-stream"}}
	for name, c := range map[string]struct {
		reply scripted.Reply
		says  string
		tries int
	}{
		"401":        {fault(401, `{"error":{"message":"Incorrect API key provided: `+plantedKey+`"}}`), "rejected the API key", 1},
		"429":        {fault(429, `{"error":{"message":"Slow down"}}`), "rate limit", 2},
		"long wait":  {scripted.Reply{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, "wait of 1h", 1},
		"quota":      {fault(429, `{"error":{"code":"insufficient_quota"}}`), "quota or credit", 1},
		"context":    {fault(400, `{"error":{"code":"context_length_exceeded"}}`), "context window", 1},
		"outage":     {fault(503, `<html>down</html>`), "fault of its own", 2},
		"cut stream": {scripted.Reply{Text: "I will", Calls: write("a.txt", "x").Calls, Cut: true}, "cut off", 2},
		"mid-stream": {scripted.Reply{Status: 200, Header: stream, Raw: "data: {\"error\":{\"code\":402}}\n\n"}, "quota or credit", 1},
		"empty":      {say(""), "empty", 2},
		"truncated":  {fault(200, `{"choices":[{"message":{"content":"The"},"finish_reason":"length"}]}`), "output limit", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t, scripted.Steps(c.reply))
			contains(t, h.run("Hello").ends(api.Failed).Failures[0], c.says)
			if len(h.asked()) != c.tries || bytes.Contains(h.printed, []byte(plantedKey)) {
				t.Fatalf("%d tries, want %d; printed %s", len(h.asked()), c.tries, h.printed)
			}
		})
	}
}

func TestAPassingFaultIsRetriedAndALastingOneKeepsTheDraft(t *testing.T) {
	t.Parallel()
	var n atomic.Int32
	h := newHome(t, func(scripted.Request) scripted.Reply {
		return []scripted.Reply{{Status: 429}, write("a.txt", "work"), {Status: 401}, say("Finished.")}[n.Add(1)-1]
	})
	task := h.run("Write a.txt", "--mode", "full").ends(api.Waiting)
	contains(t, h.request().Failures[0], "API key")
	h.run("The key is fixed, go on", "--task", task.ID).ends(api.Done)
	h.holds("a.txt", "work")
}

func TestCallsOfOneReplyRunSideBySideAndWritesKeepTheirOrder(t *testing.T) {
	t.Parallel()
	var arrived sync.WaitGroup
	arrived.Add(3)
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		arrived.Done()
		arrived.Wait() // none is answered until all have come
		fmt.Fprint(w, "page ", r.URL.Path)
	})
	calls := fetch(s.URL+"/1").And("web_fetch", args{"url": s.URL + "/2"}).And("web_fetch", args{"url": s.URL + "/3"}).
		And("write_file", args{"path": "a.txt", "content": "one"}).
		And("edit_file", args{"path": "a.txt", "old": "one", "new": "two"}).
		And("run_python", args{"code": "print(open('a.txt').read())"})
	h := newHome(t, scripted.Steps(calls, say("Done.")))
	h.reach(s)
	h.run("Read " + s.URL).ends(api.Waiting)
	for i, want := range []string{"page /1", "page /2", "page /3", "", "", "two"} {
		contains(t, h.results()[i], want)
	}
}

func TestSeveralTasksAtOnceEachGetTheirOwnMessages(t *testing.T) {
	t.Parallel()
	const tasks = 8
	var arrived sync.WaitGroup
	arrived.Add(tasks)
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		_, name, _ := strings.Cut(r.Said("user")[0], "I am ")
		if len(r.Said("assistant")) == 0 {
			arrived.Done()
			arrived.Wait()
			return python(fmt.Sprintf("import os\nopen('%s.txt', 'w').close()\nprint([n for n in os.listdir() if n != 'tmp'])", name))
		}
		return say(name + " " + r.Last())
	})
	var waits []func() outcome
	for i := range tasks {
		waits = append(waits, h.start("", "run", "--json", fmt.Sprint("I am t", i)))
	}
	for i, wait := range waits {
		contains(t, wait().ends(api.Waiting).Answer, fmt.Sprintf("t%d <", i), fmt.Sprintf("['t%d.txt']", i))
	}
}

func TestSteeringReachesTheModelBeforeItsNextAction(t *testing.T) {
	t.Parallel()
	thinking := newGate(t)
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		if len(r.Said("user")) == 1 {
			thinking.pass()
			return write("unwanted.txt", "x")
		}
		return say("Understood: " + r.Last())
	})
	first := h.start("", "run", "--json", "Write a file")
	thinking.await(t)
	task := h.tasks()[0].ID
	second := h.start("", "run", "--json", "--task", task, "No, leave it")
	// The first reply never comes, and is not waited for.
	contains(t, first().ends(api.Done).Answer, "Understood: No, leave it")
	second().ends(api.Done)
}

func TestStoppingEndsARunningScriptAndOffersItsWork(t *testing.T) {
	t.Parallel()
	started := newGate(t)
	started.open()
	s := newSite(t, func(http.ResponseWriter, *http.Request) { started.pass() })
	h := newHome(t, scripted.Steps(python(fmt.Sprintf("open('half.txt', 'w').close()\ntools.web_fetch(url=%q)\nwhile True: pass", s.URL))))
	h.reach(s)
	running := h.start("", "run", "--json", "--mode", "full", "Spin on "+s.URL)
	started.await(t)
	task := h.tasks()[0].ID
	h.do("tasks", "stop", task)
	running().ends(api.Waiting)
	contains(t, strings.Join(h.request().Reasons, "\n"), "did not finish")
	h.do("tasks", "abort", task).exits(0)
	h.holds("half.txt", missing)
	if len(h.pending()) != 0 || len(h.asked()) != 1 || h.tasks()[0].Status != api.Aborted {
		t.Fatalf("pending %v, %d model requests, %+v", h.pending(), len(h.asked()), h.tasks())
	}
}

func TestBudgetsPauseForContinueOrAbort(t *testing.T) {
	t.Parallel()
	var many scripted.Reply
	for range 7 {
		many = many.And("list_files", args{})
	}
	h := newHome(t, scripted.Steps(many))
	h.set("Limits", args{"TaskActions": 5})
	h.do("run", "Loop").exits(3).says("80%", "5 actions")
	for _, want := range []int{5, 10} {
		if got := h.tasks()[0].Actions; got != want || h.request().Kind != api.Budget {
			t.Fatalf("paused after %d actions, want %d: %+v", got, want, h.request())
		}
		h.allow().ends(api.Waiting)
	}
	h.deny().exits(0)

	h.set("Limits", args{"TaskTokens": 10})
	before := len(h.asked())
	h.run("Loop").ends(api.Waiting)
	contains(t, h.request().Summary, "10 tokens")
	if n := len(h.asked()) - before; n != 1 {
		t.Fatalf("the model was asked %d times on a spent budget", n)
	}
}

func TestTheSameFailureTwiceStopsWithAQuestion(t *testing.T) {
	t.Parallel()
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		switch {
		case strings.Contains(r.Last(), "right.csv") && len(r.Said("user")) == 2 && !strings.Contains(r.Last(), "a,b"):
			return use("read_file", args{"path": "right.csv"})
		case len(r.Said("user")) == 2:
			return say("Found it.")
		}
		return use("read_file", args{"path": "wrong.csv"})
	})
	h.write("right.csv", "a,b")
	h.run("Read the file").ends(api.Waiting)
	question := h.request()
	contains(t, question.Summary, "wrong.csv", "twice")
	if len(h.asked()) != 2 {
		t.Fatalf("the model was asked %d times", len(h.asked()))
	}
	contains(t, h.do("approvals", "answer", "--json", question.ID, "It is called right.csv").ends(api.Done).Answer, "Found it.")
}

func TestAQuestionIsAnsweredByAMessageEvenAfterARestart(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(use("ask_owner", args{"question": "Which year?"}), say("Thanks.")))
	task := h.run("Sum the year").ends(api.Waiting)
	contains(t, h.request().Summary, "Which year?")
	h.killBroker()
	h.run("2026", "--task", task.ID).ends(api.Done)
	contains(t, h.results()[0], "2026")
}

func TestEachRequestExtendsTheOneBeforeAndFoundToolsJoinTheList(t *testing.T) {
	t.Parallel()
	plan := args{"steps": []args{{"title": "Find the tool", "status": "in_progress"}}}
	h := newHome(t, scripted.Steps(use("update_plan", plan), use("find_tools", args{"query": "delete a file"}), say("Done.")))
	h.do("run", "Look").exits(0).says("Find the tool")
	asked := h.asked()
	for i := 1; i < len(asked); i++ {
		before, after := gjson.GetBytes(asked[i-1].Body, "messages").Raw, gjson.GetBytes(asked[i].Body, "messages").Raw
		if !strings.HasPrefix(after, strings.TrimSuffix(before, "]")) {
			t.Fatalf("request %d does not extend the one before:\n%s\n%s", i, before, after)
		}
	}
	offers := func(r scripted.Request, name string) bool {
		return slices.ContainsFunc(r.Tools, func(t struct{ Function struct{ Name string } }) bool { return t.Function.Name == name })
	}
	if offers(asked[1], "delete_file") || !offers(asked[2], "delete_file") || offers(asked[2], "apply_draft") {
		t.Fatalf("tools: %v, then %v", asked[1].Tools, asked[2].Tools)
	}
	if size := len(asked[0].Body); size > 12_000 {
		t.Fatalf("the first request has %d bytes", size)
	}
}

func TestWhatAProviderWantsBackIsSentBack(t *testing.T) {
	t.Parallel()
	// Calls with no index and a signature, as Gemini streams them, and reasoning as DeepSeek does.
	stream := `data: {"choices":[{"delta":{"reasoning_content":"Let me "}}]}

data: {"choices":[{"delta":{"reasoning_content":"look.","tool_calls":[{"id":"","function":{"name":"list_files","arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"id":"","function":{"name":"find_tools","arguments":"{\"query\":\"move\"}"}}]},"finish_reason":"stop"}]}

`
	h := newHome(t, scripted.Steps(scripted.Reply{Status: 200, Raw: stream, Header: http.Header{"Content-Type": {"text/event-stream"}}}, say("Done.")))
	h.run("Look").ends(api.Done)
	sent := gjson.GetBytes(h.asked()[1].Body, "messages")
	for path, want := range map[string]string{
		"2.reasoning_content": "Let me look.",
		"2.tool_calls.0.extra_content.google.thought_signature": "c2ln",
		"2.tool_calls.1.function.name":                          "find_tools",
		"4.tool_call_id":                                        sent.Get("2.tool_calls.1.id").Str,
	} {
		if got := sent.Get(path).Str; got != want || got == "" {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
}
