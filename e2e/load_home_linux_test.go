package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/approval"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/examples/scripted"
)

// homeSize counts what a home holds.
type homeSize struct{ conversations, longest, auditEntries, files, facts, grants, skills, apps, jobs, applied int }

// turnsEach is the length of every conversation but the longest.
const turnsEach = 5

// usualHome is taken to be a year of daily use.
var usualHome = homeSize{conversations: 1000, longest: 50, auditEntries: 30_000, files: 5000, facts: 500, grants: 20, skills: 10, apps: 5, jobs: 10, applied: 300}

func (s homeSize) times(factor float64) homeSize {
	for _, n := range []*int{&s.conversations, &s.longest, &s.auditEntries, &s.files, &s.facts, &s.grants, &s.skills, &s.apps, &s.jobs, &s.applied} {
		*n = max(1, int(float64(*n)*factor))
	}
	return s
}

// agedHome is one that has grown to a size.
type agedHome struct {
	*home
	longest string
	random  *rand.Rand
}

// words makes up a text in which some words are common, and most are rare.
func (h *agedHome) words(n int) string {
	var text strings.Builder
	for range n {
		fmt.Fprintf(&text, "word%d ", h.random.IntN(1+h.random.IntN(1+h.random.IntN(20_000))))
	}
	return text.String()
}

func (h *agedHome) must(_ any, err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func newAgedHome(t *testing.T, size homeSize) *agedHome {
	h := &agedHome{home: scheduledHome(t, func(scripted.Request) scripted.Reply { return say("Noted.") }), random: rand.New(rand.NewPCG(1, 2))}
	h.set("Limits", args{"TaskActions": 1_000_000})
	h.killBroker()
	h.fillJournal(size)
	for n := range size.files {
		h.write(fmt.Sprintf("notes/%d/%d.txt", n/50, n), h.words(100))
	}
	var facts strings.Builder
	for range size.facts {
		fmt.Fprintln(&facts, "[2026-01-02 03:04:05] [fact]", h.words(12))
	}
	h.remember("MEMORY.md", h.agentFile("MEMORY.md")+facts.String())
	client, ctx := h.overAPI(), t.Context()
	for n := range size.skills {
		skill, err := client.OfferSkill(ctx, skillFolder(t, fmt.Sprintf("---\nname: skill-%d\ndescription: %s\n---\n%s", n, h.words(15), h.words(500))))
		h.must(skill, err)
		h.must(client.ActivateSkill(ctx, skill.Name, skill.Hash))
	}
	for n := range size.apps {
		h.must(client.ImportApp(ctx, api.AppImport{Source: api.Shipped + "board", Name: fmt.Sprint("board", n)}))
	}
	for n := range size.jobs {
		h.must(client.SetJob(ctx, api.JobChange{Name: fmt.Sprint("job", n), Instruction: h.words(30), Frequency: "daily", Time: later()}))
	}
	exec := func(code string, want api.Status) {
		if task, _, err := outcomeOf(client.Exec(ctx, api.Exec{Code: code, Mode: api.FullAccess})); err != nil || task.Status != want {
			t.Fatalf("%+v, %v", task, err)
		}
	}
	for left := size.auditEntries - 4*size.applied; left > 0; left -= 100 { // a call has two
		exec("for _ in range(49): tools.read_file(path='notes/0/0.txt')", api.Done)
	}
	for n := range size.applied {
		exec(fmt.Sprintf("for name in 'abc': open(name, 'w').write('%d' * 1000)", n), api.Done)
	}
	return h
}

// fillJournal writes conversations as the broker does, since each turn would take an agent's start.
func (h *agedHome) fillJournal(size homeSize) {
	j, err := journal.Open(config.Home(h.dir).State("journal.db"))
	h.must(j, err)
	for n := range size.conversations {
		c := conversation.New(j)
		for range map[bool]int{true: size.longest, false: turnsEach}[n == 0] {
			text := h.words(15)
			h.must(c, c.Record(conversation.Add(
				api.Step{Task: journal.NewID("task"), Begun: &api.Begun{Title: text[:30]}}, api.Step{Message: &api.Said{Text: text}},
				api.Step{Reply: &api.Reply{Text: h.words(40)}}, api.Step{Ended: &api.Ended{Status: api.Done}},
			)))
		}
		if n == 0 {
			h.longest = c.ID
		}
	}
	grants, err := approval.Open(j)
	for n := range size.grants {
		h.must(grants.Add(api.Request{Effect: api.Send, Destination: fmt.Sprintf("host%d.invalid", n)}, api.Always))
	}
	h.must(j, errors.Join(err, j.Close()))
}

// It prints the times, and judges only what the commands say.
func TestLoadOfAHomeTenTimesTheUsualSize(t *testing.T) {
	t.Parallel()
	sizes := []homeSize{usualHome.times(0.01)}
	if scaled(0, 1) == 1 {
		sizes = []homeSize{usualHome, usualHome.times(10)}
	}
	var homes []*agedHome
	for _, size := range sizes {
		h := newAgedHome(t, size)
		contains(t, h.do("memory", "list", "--json").exits(0).stdout, "word")
		if report := decode[api.AuditReport](h.do("audit", "verify", "--json")); !report.Intact || int(report.Entries) < size.auditEntries {
			t.Fatalf("%+v", report)
		}
		h.hasSkills(size.skills)
		homes = append(homes, h)
	}
	command := func(want string, args ...string) func(*agedHome) {
		return func(h *agedHome) { h.do(args...).exits(0).says(want) }
	}
	cases := []struct {
		name string
		do   func(*agedHome)
	}{
		{"start", func(h *agedHome) { serveConsole(h.home, "127.0.0.1:0") }},
		{"the first message after it", command("Noted.", "run", "Where is word77?")},
		{"a message", command("Noted.", "run", "Where is word78?")},
		{"a message in the longest conversation", func(h *agedHome) { h.do("run", "--conversation", h.longest, "And word79?").exits(0).says("Noted.") }},
		{"exec", command("42", "exec", "-c", "print(6 * 7)")},
		{"exec and apply", command(`"applied":["a"]`, "exec", "--json", "--mode", "full", "-c", "open('a', 'w')")},
		{"undo", command("task-", "undo")},
		{"tasks list", command("done", "tasks", "list")},
		{"approvals list", command("Nothing waits", "approvals", "list")},
		{"memory search", command("word", "memory", "search", "word1 word5")},
		{"memory add", func(h *agedHome) { h.do("memory", "add", h.words(8)).exits(0) }},
		{"an app's call", command("[]", "apps", "call", "--json", "board0", "list")},
		{"spending", command("scripted", "spending")},
		{"grants list", command("host0.invalid", "grants", "list")},
		{"skills list", command("skill-0", "skills", "list")},
		{"apps list", command("board0", "apps", "list")},
		{"schedule list", command("job0", "schedule", "list")},
		{"audit verify", command("", "audit", "verify")},
	}
	took := map[string][][]time.Duration{}
	for range scaled(1, 9) {
		for i, h := range homes {
			h.killBroker()
			for _, c := range cases {
				began := time.Now()
				if c.do(h); took[c.name] == nil {
					took[c.name] = make([][]time.Duration, len(homes))
				}
				took[c.name][i] = append(took[c.name][i], time.Since(began))
			}
		}
	}
	for _, c := range cases {
		var medians []time.Duration
		for _, times := range took[c.name] {
			medians = append(medians, slices.Sorted(slices.Values(times))[len(times)/2].Round(time.Millisecond))
		}
		t.Log(c.name, medians)
	}
	for _, h := range homes {
		t.Logf("broker %+v, journal %d KiB", footprintOf(h.brokerPID()), h.journalKiB())
	}
}
