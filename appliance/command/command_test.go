package command_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/policy/shell"
	"github.com/factotum/factotum/appliance/workspace"
)

// fixture is a task's draft under some settings.
type fixture struct {
	root  string
	draft *workspace.Draft
	rules policy.Rules
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, name string) string {
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

func newFixture(t testing.TB, settings string) *fixture {
	home := config.Home(config.RealPath(t.TempDir()))
	must(t, os.Mkdir(home.State(), 0o700))
	must(t, os.WriteFile(home.ConfigFile(), []byte(settings), 0o600))
	c, err := config.Open(home).Current()
	must(t, err)
	w, err := workspace.Open(workspace.Options{
		Root: home.Workspace(), State: home.State("workspace"), Hidden: c.Rules.Blacklist.Covers, Quota: func() int64 { return 1 << 30 },
	})
	must(t, err)
	return &fixture{w.Root(), w.Draft("task-000000001"), c.Rules}
}

func withRules(t testing.TB) *fixture { return newFixture(t, read(t, "testdata/commands-rules.json")) }

func (f *fixture) ownerWrites(t testing.TB, names ...string) {
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(f.root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(f.root, name), []byte(name), 0o644))
	}
}

func (f *fixture) taskWrites(t testing.TB, names ...string) {
	for _, name := range names {
		must(t, f.draft.MkdirAll(filepath.Dir(name)))
		_, err := f.draft.WriteFile(name, strings.NewReader("the task's"))
		must(t, err)
	}
}

func (f *fixture) decide(s *policy.Script, facts policy.Facts) policy.Decision {
	return policy.Decide(policy.Action{Effect: api.Compute, Script: s}, facts, f.rules)
}

func (f *fixture) script(text string) *policy.Script {
	return command.InContainer(f.draft, text, nil, ".")
}

func (f *fixture) gives(t *testing.T, want api.Verdict, facts policy.Facts, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		if d := f.decide(f.script(script), facts); d.Verdict != want {
			t.Errorf("%.200q: %s, want %s: %q", script, d.Verdict, want, d.Reasons)
		}
	}
}

type row struct {
	Script, Config string
	Expect         map[string]any
}

func rows(t testing.TB) (all []row) {
	for line := range strings.Lines(read(t, "testdata/commands.jsonl")) {
		var r row
		must(t, json.Unmarshal([]byte(line), &r))
		all = append(all, r)
	}
	return all
}

func TestEveryLabelledScript(t *testing.T) {
	fixtures := map[string]*fixture{"default": newFixture(t, "{}"), "rules": withRules(t)}
	for _, r := range rows(t) {
		f := fixtures[r.Config]
		c := policy.Check(command.Supposed(f.draft, r.Script), policy.Facts{}, f.rules)
		got := map[string]any{"verdict": string(c.Verdict), "readable": c.Readable, "dangerous": c.Dangerous, "publishes": c.Publishes}
		for key, want := range r.Expect {
			if got[key] != want {
				t.Errorf("%q: %s is %v, want %v: %q", r.Script, key, got[key], want, c.Reasons)
			}
		}
	}
}

func TestAForcedDeleteAsksUnlessTheTaskMadeAllThatItNames(t *testing.T) {
	f := newFixture(t, "{}")
	f.ownerWrites(t, "owners.txt", "src/main.c", "src/old.log", "edited.txt")
	f.taskWrites(t, "mine.txt", "build/a.o", "src/main.o", "src/new.log", "edited.txt", f.draft.Scratch()+"/d/x")
	must(t, f.draft.Symlink("src", "link"))
	must(t, f.draft.Symlink("/workspace/src", f.draft.Scratch()+"/d/link"))
	f.gives(t, api.Allow, policy.Facts{},
		"rm -f mine.txt", "rm -rf build /workspace/build/ ./build/a.o", "rm -f src/*.o */*.o", "cd build && rm -rf *", "rm -f link",
		"rm -rf /tmp/x ~/.cache /tmp/* /tmp/run-$$", "cd /tmp; rm -rf src", "set -e; cd /tmp/d; rm -rf src", "cd /tmp/d || exit 1; rm -rf src",
		"mkdir -p /tmp/w; cd /tmp/w; rm -rf *", `d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cd "$d"`, "cd src && rm -f ../mine.txt",
		"mkdir out; rm -rf out", "rm -rf out && mkdir out", "cc -o a.out src/main.c; rm -f a.out", "mv mine.txt x; rm -f x",
		"mv owners.txt x; rm -rf /tmp/d", "find build /tmp/d -type f -delete", `for f in src/*.o; do rm -f "$f"; done`,
		`clean() { rm -rf "$1"; }; clean build`, "cd build && git clean -fd", "cp owners.txt x; rm -f x",
		`clean() { rm -rf "$d"; }; trap clean EXIT; d=$(mktemp -d); while IFS= read -r x; do :; done; rm -f $d/a`,
	)
	f.gives(t, api.Ask, policy.Facts{},
		"rm -f owners.txt", "rm -f edited.txt", "rm -f mine.txt owners.txt", "rm -rf src", "rm -rf .", "rm -rf *", "rm -f src/*.log", "rm -f src/[m]ain.c",
		"rm -rf nothing", "rm -rf /", "rm -rf /usr/x", "rm -rf tmp", "rm -rf /tmp/../workspace/src", "rm -rf /tmp/$x", "rm -rf build/../src",
		"rm -rf link/", "rm -f link/main.c", "rm -rf /tmp/d/link/*", "rm -rf /tmp/d/*/main.c", "rm -rf /tmp/d/link/../owners.txt",
		"cd /tmp/none; rm -rf src", "(cd /tmp); rm -rf src", "false && cd /tmp; rm -rf src", "cd /tmp/none || rm -rf src", `cd "$x" && rm -rf build`,
		"cd /tmp | true; rm -rf src", "cd /tmp; cd -; rm -rf src", "cd /tmp; rm -rf src; cd /workspace; rm -rf src", "HOME=/workspace; rm -rf ~/src",
		"mv owners.txt x; rm -f x", "mv owners.txt build; rm -rf build", "mv src /tmp/a; mv /tmp/a /tmp/b; rm -rf /tmp/b", "mv -t /tmp src; rm -rf /tmp/*",
		"git mv owners.txt x; rm -f x", "ln -s /workspace/src /tmp/l; rm -rf /tmp/l/", "mkdir -p src; rm -rf src", "find -L /tmp/d -delete",
		"d=/tmp/x; test -e a && d=src; rm -rf $d", "cd /tmp; for i in 1 2; do rm -rf src; cd /workspace; done", "shopt -s globstar; rm -f **/main.c",
		"mkdir /tmp/n; rm -rf /tmp/n*/../../workspace/src", "cd() { :; }; cd /tmp; rm -rf src", "CD /tmp; rm -rf src", `d=/tmp/x; trap 'rm -rf $d' EXIT; d=src`,
	)
}

func TestAFileThatTheTaskMovedEarlierIsStillTheOwners(t *testing.T) {
	f := newFixture(t, "{}")
	f.ownerWrites(t, "owners.txt", "docs/a.md")
	f.taskWrites(t, "build/a.o", "mine.txt", f.draft.Scratch()+"/x")
	must(t, f.draft.Rename("owners.txt", "build/x"))
	must(t, f.draft.Rename("docs", f.draft.Scratch()+"/docs"))
	f.gives(t, api.Ask, policy.Facts{}, "rm -f build/x", "rm -rf build", "rm -f build/*", "rm -rf /tmp/docs", "rm -rf /tmp/*")
	f.gives(t, api.Allow, policy.Facts{}, "rm -f build/a.o mine.txt /tmp/x")
	f.taskWrites(t, "build/x")
	f.gives(t, api.Ask, policy.Facts{}, "rm -f build/x")
}

func TestTheBlacklistHoldsThroughLinksAndFolders(t *testing.T) {
	outside := config.RealPath(t.TempDir())
	f := newFixture(t, `{"Security": {"BlacklistedPaths": ["private", "`+outside+`"]}}`)
	f.ownerWrites(t, "private/a", "docs/b")
	for name, target := range map[string]string{"in": "private", "out": outside, "null": "/dev/null", "python": "/usr/bin/python3", "loop": "loop"} {
		must(t, os.Symlink(target, filepath.Join(f.root, name)))
	}
	refused := []string{"cat private/a", "cat /workspace/private/a", "cat in/a", "ls out", "ls " + outside, "cd docs; cat ../private/a", "cat priv*/a", "echo > in/new"}
	f.gives(t, api.Refuse, policy.Facts{}, refused...)
	f.gives(t, api.Refuse, policy.Facts{Mode: api.FullAccess}, refused...)
	f.gives(t, api.Allow, policy.Facts{}, "cat * docs/private", "echo private", "grep private docs/b", "echo > null", "./python x.py", "ls loop")
}

func TestOnTheHostNothingIsTheTasksOwn(t *testing.T) {
	f := newFixture(t, "{}")
	for script, want := range map[string]api.Verdict{
		"ls /usr 2>/dev/null": api.Allow, "rm -rf /tmp/x": api.Ask, "git push": api.Ask, "cat /proc/1/environ": api.Refuse,
		"cat ~/.aws/config": api.Refuse, "cat /tmp/x/.env": api.Refuse, "cat $PWD/../../config.json": api.Refuse,
	} {
		if d := f.decide(command.OnHost(f.draft, script, nil, "."), policy.Facts{}); d.Verdict != want {
			t.Errorf("%q: %s, want %s: %q", script, d.Verdict, want, d.Reasons)
		}
	}
}

func TestFullAccessRefusesWhatIsDangerousAndAnswersTheRest(t *testing.T) {
	f := withRules(t)
	for _, untrusted := range []bool{false, true} {
		facts := policy.Facts{Mode: api.FullAccess, Untrusted: untrusted}
		f.gives(t, api.Allow, facts, "git fetch", "$CMD", "rm -rf build", "rm -rf /tmp/x", "git push")
		f.gives(t, api.Refuse, facts, "rm -rf src", "rm -rf build; open https://example.com", "shred a")
	}
	f.gives(t, api.Ask, policy.Facts{Mode: api.FullAccess, Untrusted: true}, "cat C:/a")
	newFixture(t, `{"Tools": {"File": {"RequireApprovalOutsideWorkspace": false}}}`).gives(t, api.Refuse, policy.Facts{}, "cat C:/a")
}

func TestWhatAGrantRemembers(t *testing.T) {
	f := withRules(t)
	f.rules.Commands = append(f.rules.Commands, policy.CommandRule{Prefix: []string{"git", "fetch", "evil"}, Verdict: api.Ask})
	granted := func(script string, scope api.Scope) policy.Facts {
		remembered := f.decide(f.script(script), policy.Facts{}).Remembers[scope]
		return policy.Facts{Conversation: "here", Grants: []api.Grant{{Effect: api.Compute, Scope: scope, Conversation: "here", Commands: &remembered}}}
	}
	facts := granted("git fetch origin", api.ForConversation)
	f.gives(t, api.Allow, facts, "git fetch origin")
	f.gives(t, api.Ask, facts, "git fetch other", "cd x; git fetch origin")
	for _, other := range []*policy.Script{
		command.InContainer(f.draft, "git fetch origin", nil, "x"), command.InContainer(f.draft, "git fetch origin", []string{"a"}, "."),
	} {
		if d := f.decide(other, facts); d.Verdict != api.Ask {
			t.Errorf("the grant covers %+v", other.Source)
		}
	}
	facts.Conversation = "elsewhere"
	f.gives(t, api.Ask, facts, "git fetch origin")

	facts = granted("git fetch origin", api.Always)
	f.gives(t, api.Allow, facts, "git fetch other", "ls; git -C x fetch")
	f.gives(t, api.Ask, facts, "git fetch evil", "git fetch origin; rm -rf src", "git fetch origin; $x", "./git fetch origin")
	f.gives(t, api.Refuse, facts, "git fetch ~/.ssh", "git fetch; shred a")

	for script, similar := range map[string]string{"rm -rf src": "rm -rf src docs", "$x a": "$x b", "git fetch; rm -rf src": "git fetch"} {
		facts = granted(script, api.Always)
		f.gives(t, api.Allow, facts, script)
		f.gives(t, api.Ask, facts, similar)
	}
	facts = granted("rm -rf src", api.Always)
	f.rules.Commands = append(f.rules.Commands, policy.CommandRule{Prefix: []string{"rm"}, Verdict: api.Refuse})
	f.gives(t, api.Refuse, facts, "rm -rf src", "rm -rf build")
}

func TestTypedTextIsCheckedHoweverItIsSplitOrEdited(t *testing.T) {
	f := withRules(t)
	// Each case is the calls, between bars, and the first verdict that is not allow.
	for want, cases := range map[api.Verdict][]string{
		api.Allow: {
			"ls\n|y\n|\x03|\x04", "rm -rf /t|mp/x\n", "lx\x7fs\r", "for i in 1 2; do\n|echo $i\n|done\n", "echo 'a\n|b'\n", "sleep 9\x03|ls\n", "it's\n|fine\n",
		},
		api.Refuse: {
			"shred a\n", "sh|re|d a\n", "shr\\\n|ed a\n", "shx\x7fred a\r", "echo \x15shred a\n", "echo \x03|shred a\n", "echo \x17shred a\n",
			"sh -c '\n|shred a'\n", "it's\n|shred a #'\n", "shred a #\x15ls\n", "sh\x00red a\n", "alias x=shred\n", "f() {\n|shred a\n", "cat ~/.s|sh/id\n",
			"it's\n|shr\\\n|ed a\n", "echo '\n|\x03|shr\\\n|ed a\n", "echo a\rshred a\r",
		},
		api.Ask: {
			"rm -r|f src\n", "git \\\n|fetch\n", "shr\t a\n", "hred a\x01s\n", "\x1b[A\n", "!!\n", "^a^b\n", "x=shred\n|$x a\n", "rm -rf ~/x\n", "rm -f \\\n|src\n",
		},
	} {
		for _, calls := range cases {
			d, begun := policy.Decision{Verdict: api.Allow}, ""
			for text := range strings.SplitSeq(calls, "|") {
				if d.Verdict == api.Allow {
					d, begun = f.decide(command.Typed(f.draft, begun+text, "."), policy.Facts{}), shell.Unfinished(begun+text)
				}
			}
			if d.Verdict != want {
				t.Errorf("%q: %s, want %s: %q", calls, d.Verdict, want, d.Reasons)
			}
		}
	}
}

// large returns scripts of about a size that are hard on a reader.
func large(size int) map[string]string {
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	return map[string]string{
		"lines": fill("echo a b; cat x\n"), "chain": fill("a && b || ") + "c", "pipe": fill("a|") + "b", "word": "echo " + fill(`a"b"`),
		"arguments": "rm -f " + fill("/tmp/a "), "sum": "echo $((" + fill("1+") + "1))", "branches": "if a; then b; " + fill("elif a; then x=1; ") + "fi",
		"parentheses": fill("( "), "substitutions": fill("$("), "doubling": "x=ab; " + fill("x=$x$x; "), "braces": "echo " + fill("{a,b}"),
		"wrappers": fill("env "), "folders": fill("cd a; "), "moves": fill("mv a b; rm -f c; "), "functions": fill("f() { f; f; }; f; "),
		"loops": strings.Repeat("for i in {1..60}; do ", 12) + fill("a $i; ") + strings.Repeat("done; ", 12),
		"find":  "find " + fill("a ")[:size/4] + fill("-exec b {} + ")[:size/2], "traps": fill("trap 'a' EXIT; "), "options": "git " + fill("-c alias.a=a ") + "a",
	}
}

func TestPaddingHidesNothing(t *testing.T) {
	f := withRules(t)
	for name, script := range large(shell.MaxBytes - 1000) {
		if d := f.decide(f.script(script+"\nshred a"), policy.Facts{}); d.Verdict != api.Refuse {
			t.Errorf("%s: %s: %.200q", name, d.Verdict, d.Reasons)
		}
	}
	d := f.decide(f.script(strings.Repeat("#", shell.MaxBytes+1)), policy.Facts{})
	if d.Verdict != api.Refuse || !strings.Contains(d.Reasons[0], "256 KiB") {
		t.Errorf("past the limit: %+v", d)
	}
}

func BenchmarkJudge(b *testing.B) {
	f := withRules(b)
	judge := func(name, script string) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f.decide(f.script(script), policy.Facts{})
			}
		})
	}
	judge("true", "true")
	judge("usual", "cd src && grep -rn TODO . | head -20 > /tmp/todo.txt")
	for name, script := range large(25_000) {
		judge("25kB/"+name, script)
		judge("250kB/"+name, large(250_000)[name])
	}
}

func FuzzJudge(f *testing.F) {
	for _, r := range rows(f) {
		f.Add(r.Script)
	}
	rules := withRules(f)
	f.Fuzz(func(t *testing.T, text string) {
		rules.decide(command.Typed(rules.draft, text, "."), policy.Facts{})
		shell.Unfinished(text)
		rules.script(text).Parsed()
		if d := rules.decide(rules.script("shred a\n"+text), policy.Facts{}); d.Verdict == api.Allow {
			t.Fatalf("what follows a forbidden command hides it: %q", d.Reasons)
		}
	})
}
