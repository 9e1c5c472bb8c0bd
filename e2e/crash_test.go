package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func TestAnAcceptedMessageIsAnsweredAfterACrash(t *testing.T) {
	t.Parallel()
	thinking := newGate(t)
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		thinking.pass()
		return say("You said: " + r.Last())
	})
	running := h.start("", "run", "--json", "Remember the milk")
	thinking.await(t)
	h.killBroker()
	thinking.open()
	contains(t, running().ends(api.Done).Answer, "Remember the milk")
	if tasks := h.tasks(); len(tasks) != 1 {
		t.Fatalf("tasks: %+v", tasks)
	}
}

func TestWaitingRequestsSurviveCrashesAndDoNotResumeByThemselves(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	h := newHome(t, scripted.Steps(post(s.URL, "once").And("write_file", args{"path": "a.txt", "content": "kept"}), say("Done.")))
	h.reach(s)
	h.run("Send it and note it").ends(api.Waiting)
	for _, next := range []api.Status{api.Waiting, api.Done} {
		before, asked, sent := h.request(), len(h.asked()), len(s.seen())
		h.killBroker()
		if after := h.request(); after.ID != before.ID || len(h.asked()) != asked || len(s.seen()) != sent {
			t.Fatalf("after the crash: %+v", after)
		}
		h.allow().ends(next)
	}
	s.got(t, "POST /")
	h.holds("a.txt", "kept")
}

func TestASendCutShortIsNotRepeatedEvenUnderAGrant(t *testing.T) {
	t.Parallel()
	sending := newGate(t)
	s := newSite(t, func(http.ResponseWriter, *http.Request) { sending.pass() })
	h := newHome(t, scripted.Steps(post(s.URL, "pay"), post(s.URL, "pay"), say("Sent.")))
	h.reach(s)
	h.run("Send it").ends(api.Waiting)
	allowing := h.start("", "approvals", "allow", "--json", "--scope", "always", h.request().ID)
	sending.await(t)
	// The send can begin before the answer is acknowledged, which this leaves time for.
	eventually(t, "the request is answered", func() bool { return len(h.pending()) == 0 })
	h.killBroker()
	allowing().ends(api.Waiting)
	contains(t, h.results()[0], "may have taken effect")
	contains(t, strings.Join(h.request().Reasons, "\n"), "cut short")
	h.deny().ends(api.Failed)
	s.got(t, "POST /")
}

func TestAScriptIsNeverReplayedButItsApprovedCallIsPerformed(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "receipt for ", r.URL.Path) })
	h := newHome(t, scripted.Steps(python(fmt.Sprintf("for n in 'abc': tools.http_request(url='%s/' + n, method='POST')", s.URL)), say("Done.")))
	h.reach(s)
	h.run("Send three").ends(api.Waiting)
	h.allow().ends(api.Waiting)
	h.killBroker()
	h.allow().ends(api.Failed)
	s.got(t, "POST /a", "POST /b")
	contains(t, h.results()[0], "not run again", "/a: succeeded", "/b: succeeded", "receipt for /b")
}

func TestAScriptThatIsRunAgainAfterACrashAsksBeforeItSendsAgain(t *testing.T) {
	t.Parallel()
	afterwards := newGate(t)
	s := newSite(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			afterwards.pass()
		}
	})
	script := python(fmt.Sprintf("tools.http_request(url=%q, method='POST'); tools.http_request(url=%[1]q)", s.URL))
	h := newHome(t, scripted.Steps(script, script, say("Sent.")))
	h.reach(s)
	h.run("Send it to " + s.URL).ends(api.Waiting)
	allowing := h.start("", "approvals", "allow", "--json", "--scope", "always", h.request().ID)
	afterwards.await(t)
	h.killBroker()
	allowing()
	eventually(t, "it asks", func() bool { return len(h.pending()) > 0 })
	contains(t, strings.Join(h.request().Reasons, "\n"), "already made")
	s.got(t, "POST /", "GET /")
}

func TestACommandWhoseBrokerDiesBeforeItAnswersSaysSo(t *testing.T) {
	t.Parallel()
	thinking := newGate(t)
	h := newHome(t, func(scripted.Request) scripted.Reply { thinking.pass(); return say("OK") })
	asking := h.start("", "provider", "test")
	thinking.await(t)
	h.killBroker()
	asking().exits(1).says("the broker stopped before it had answered", "may or may not have acted")
}
