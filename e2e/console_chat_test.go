package e2e

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"slices"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/examples/history"
	"github.com/factotum/factotum/examples/scripted"
)

func TestConsoleChat(t *testing.T) {
	browserTests{
		"Work": consoleWork, "Commands": consoleCommands, "History": consoleHistory, "OldRequest": consoleOldRequest,
		"LostAcknowledgement": consoleLostAcknowledgement, "LostSteps": consoleLostSteps, "Asides": consoleAsides,
	}.run(t)
}

func (b *consoleTab) keys(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.ok(b.Keyboard().Press(key))
	}
}

func consoleWork(t *testing.T, browser playwright.Browser) {
	g := newGate(t)
	plan := func(first, second string) scripted.Reply {
		return use("update_plan", args{"steps": []args{{"title": "Read the notes", "status": first}, {"title": "Sum up", "status": second}}})
	}
	lead := scripted.Steps(plan("in_progress", "pending").And("delegate", args{"role": "explorer", "brief": "Read them."}), plan("completed", "in_progress"),
		say("See [the notes](attachments/dropped.txt).\n\n![dot](/workspace/attachments/dot.png)\n\n```python\nprint(6 * 7)\n```"))
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		if delegated(r) {
			return scripted.Steps(use("read_file", args{"path": "attachments/dropped.txt"}), say("Read."))(r)
		}
		if len(r.Said("assistant")) == 2 {
			g.pass()
		}
		return lead(r)
	})
	var dot bytes.Buffer
	b := openConsole(t, browser, h)
	b.ok(png.Encode(&dot, image.NewGray(image.Rect(0, 0, 160, 90))))
	b.ok(b.Locator("[type=file]").SetInputFiles([]playwright.InputFile{{Name: "dot.png", MimeType: "image/png", Buffer: dot.Bytes()}}))
	b.eval(`() => {
		const holding = (name) => { const d = new DataTransfer(); d.items.add(new File(["buy oats"], name)); return d; };
		document.dispatchEvent(new DragEvent("drop", {dataTransfer: holding("dropped.txt")}));
		document.getElementById("message").dispatchEvent(new ClipboardEvent("paste", {clipboardData: holding("<i>pasted.txt")}));
	}`)
	b.away()
	b.send("Sum these up")
	b.counts(".message .attached a", 3)
	b.counts(".message img", 1)
	b.ok(b.expect.Locator(b.Locator(".pinned")).ToContainText("1 of 2 done"))
	h.holds("attachments/<i>pasted.txt", "buy oats")
	b.click("Read the notes")
	b.ok(b.Locator(".action .action summary").GetByText("explorer").Click())
	b.sees("buy oats")
	b.photograph("working")
	g.open()
	b.sees("tokens")
	b.counts(".pinned .plan", 0)
	b.ok(b.Locator(".reply").ScrollIntoViewIfNeeded())
	b.counts(`.reply :is(img, a[href="#/files/view/attachments%2Fdropped.txt"])`, 2)
	b.ok(b.Context().GrantPermissions([]string{"clipboard-read", "clipboard-write"}))
	b.click("Copy the code")
	b.sees("Copied")
	contains(t, b.eval("navigator.clipboard.readText()").(string), "print(6 * 7)")
	b.photograph("worked")
}

func consoleCommands(t *testing.T, browser playwright.Browser) {
	h := newHome(t, scripted.Steps(say("Noted.")))
	h.do("skills", "add", skillFolder(t, greeter), "--yes").exits(0)
	b := openConsole(t, browser, h)
	b.fill("Message", "/")
	b.sees("/greet-warmly")
	b.photograph("commands")
	b.fill("Message", "/greet")
	b.keys("ArrowUp", "Enter", "A", "Enter")
	b.sees("/greet-warmly A", "Noted.")
	contains(t, h.asked()[0].Said("user")[0], "Greet A")
	b.send("/hepl")
	b.sees("There is no command /hepl")
	b.send("/var/log is full")
	b.counts(".said", 2)
	b.send("/he")
	b.sees("Commands and shortcuts")
	b.keys("Escape")
	b.send("/reset")
	b.click("Reset")
	b.sees("The backup is in")
	b.click("Close")
	b.send("/clear")
	b.sees("What needs doing?")
}

func consoleLostAcknowledgement(t *testing.T, browser playwright.Browser) {
	h := newHome(t, repertoire(""))
	b := openConsole(t, browser, h)
	b.eval(`() => { const real = fetch; window.fetch = (url, o) => real(url, o).then((r) => url === "/api/messages" ? Promise.reject() : r); }`)
	b.send("Greet me")
	b.sees("it will not arrive twice")
	h.killBroker()
	serveConsole(h, b.address)
	_, err := b.Reload()
	b.ok(err)
	b.click("Send")
	b.sees("Hello, owner.")
	if tasks := h.tasks(); len(tasks) != 1 {
		t.Errorf("the message began %d tasks", len(tasks))
	}
}

func consoleHistory(t *testing.T, browser playwright.Browser) {
	h := newHome(t, repertoire(""))
	h.killBroker()
	file := config.Home(h.dir).State("journal.db")
	_, err := history.Add(file, nil, append([]int{400}, slices.Repeat([]int{2}, 50)...)...)
	if err == nil {
		_, err = history.Add(file, &api.Job{ID: "hourly"}, slices.Repeat([]int{2}, 60)...)
	}
	b := openConsole(t, browser, h)
	b.ok(err)
	b.counts("#lists [role=group] a", 40)
	b.click("Show older conversations")
	b.ok(b.Locator("#lists [role=group] a").Nth(50).Click())
	b.sees("Answer 200.", "1,240 tokens · $0.02")
	b.lacks("Answer 150.")
	moved := b.eval(`async () => {
		const first = document.querySelector(".said");
		document.querySelector(".scroll").scrollTop = 0;
		const top = first.getBoundingClientRect().top;
		while (document.querySelector(".said") === first) await new Promise(requestAnimationFrame);
		return Math.abs(first.getBoundingClientRect().top - top) > 2;
	}`)
	if moved != false {
		t.Error("earlier messages moved what was being read")
	}
	if pulled := b.eval(`async () => {
		const { Viewport } = await import(new URL("chat/viewport.js", document.querySelector("script[type=module]").src));
		const view = new Viewport(async () => {}, async () => {});
		Object.assign(view.element.style, { position: "fixed", height: "100px" });
		view.content.style.height = "5000px";
		document.body.append(view.element);
		view.pin();
		view.element.scrollTop = 1000;
		view.update(() => {});
		const { scrollTop } = view.element;
		view.element.remove();
		return scrollTop !== 1000;
	}`); pulled != false {
		t.Error("news that came in the same frame as a scroll took the view back to the end")
	}

	b.keys("Control+k")
	b.fill("Words to find", "QUESTION 170.")
	b.sees("1 result")
	b.photograph("search")
	b.keys("ArrowDown", "Enter")
	b.ok(b.expect.Locator(b.Locator(".found").GetByText("Question 170.")).ToBeInViewport())
	b.eval(`async () => {
		while (!document.body.innerText.includes("Answer 200.")) await new Promise((next) => setTimeout(next, 30, document.querySelector(".scroll").scrollBy(0, 1e6)));
	}`)
	b.send("Greet me")
	b.sees("Hello, owner.")
	b.status("Done")
	b.click("Rename the conversation")
	b.fill("Name", "The long one")
	b.keys("Enter")
	b.ok(b.expect.Locator(b.Locator("#lists [role=group] a").First()).ToHaveText("The long one"))
	b.click("Remove the conversation from the list")
	b.click("Remove")
	b.lacks("The long one")
	b.ok(b.GetByText("Scheduled runs").Click())
	b.ok(b.Locator(".runs a").First().Click())
	b.sees("From the schedule")
	b.photograph("run")
}

// A crash can lose steps that the page has shown. An earlier copy of the journal stands in for that.
func consoleLostSteps(t *testing.T, browser playwright.Browser) {
	h := newHome(t, repertoire(""))
	task := h.run("Greet me").ends(api.Done)
	h.killBroker()
	file := config.Home(h.dir).State("journal.db")
	earlier := readFile(t, file)
	b := openConsole(t, browser, h)
	b.open("chat/" + task.Conversation)
	b.sees("Hello, owner.")
	b.send("Ask me")
	b.sees("Which year?")
	h.killBroker()
	writeFile(t, file, earlier)
	serveConsole(h, b.address)
	b.lacks("Which year?")
	b.send("Write a note")
	b.ok(b.expect.Locator(b.Locator(".said, .prose")).ToHaveText([]string{"Greet me", "Hello, owner.", "Write a note", "I wrote the note."}))
}

// extend adds steps to a conversation while no broker runs.
func (h *home) extend(id string, steps ...api.Step) {
	h.killBroker()
	j, err := journal.Open(config.Home(h.dir).State("journal.db"))
	if err == nil {
		c := conversation.Stored(j, id)
		err = errors.Join(c.Replay(), c.Record(conversation.Add(steps...)), j.Close())
	}
	if err != nil {
		h.t.Fatal(err)
	}
}

func consoleOldRequest(t *testing.T, browser playwright.Browser) {
	h := newHome(t, repertoire(""))
	task := h.run("Write a note").ends(api.Waiting)
	h.extend(task.Conversation, slices.Concat(
		[]api.Step{{Plan: &api.Plan{Items: []api.PlanItem{{Title: "Write", Status: api.InProgress}}}}, {Mode: new(api.FullAccess)}},
		slices.Repeat([]api.Step{{Notice: &api.Notice{Text: "Still here."}}}, 700),
	)...)
	b := openConsole(t, browser, h)
	b.open("chat/" + task.Conversation)
	b.sees("+first", "0 of 1 done", "Applies changes without asking")
	b.lacks("I wrote the note.")
	b.eval(`() => document.querySelector(".scroll").scrollTo(0, 0)`)
	b.sees("I wrote the note.")
	b.counts(".card", 1)
	b.click("Go to the latest")
	b.click("Apply")
	b.status("Done")
}

func consoleAsides(t *testing.T, browser playwright.Browser) {
	h := newHome(t, repertoire(""))
	task := h.run("Greet me").ends(api.Done)
	h.extend(task.Conversation,
		api.Step{Recalled: &api.Recalled{Memories: []api.Memory{{Text: "Ada likes tea"}}}}, api.Step{Compacted: &api.Compacted{Summary: "Greetings so far"}})
	b := openConsole(t, browser, h)
	b.open("chat/" + task.Conversation)
	for line, inside := range map[string]string{"Recalled 1 thing": "Ada likes tea", "The summary that": "Greetings so far"} {
		b.sees(line)
		b.lacks(inside)
		b.ok(b.GetByText(line).Click())
		b.sees(inside)
	}
	snippet := "…**Totals** | a | b | |---|--:| | 1 | -2 | - [x] [done](a.md)"
	if got := b.eval(`async text => (await import("/static/dom/unmarked.js")).unmarked(text)`, snippet); got != "…Totals · a · b · 1 · -2 · ☑ done" {
		t.Errorf("a snippet became %q", got)
	}
	b.keys("Shift+Escape")
	b.counts("#message:focus", 1)
	b.open("tasks")
	b.counts("#title:focus", 1)
	b.keys("Control+Shift+O")
	b.sees("What needs doing?")
}
