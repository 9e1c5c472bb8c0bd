package hook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
)

func TestTheScriptsThatACommandRunsAreFoundAndItsDataIsNot(t *testing.T) {
	for command, want := range map[string]string{
		`./check.sh data.txt`: "check.sh",
		`A=1 timeout 5 env B=2 "$PWD"/bin/x | node lint.js a`: "bin/x lint.js",
		`bash -euo pipefail 'my scripts/a.sh'; . ./lib.sh`:    "my scripts/a.sh lib.sh",
		`echo $(/usr/bin/python3 -u /workspace/a.py)`:         "a.py",
		`sh $FACTOTUM_HOME/hooks/a`:                           ".craft/home/hooks/a",
		`python3 -m py_compile app.py; grep x ./data.txt`:     "",
		`python3 -c 'print(1)'; node -e 1; sh -ec true; "$X"`: "",
	} {
		if got, err := scripts(command); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: %q, %v", command, got, err)
		}
	}
}

func TestTheStrictestThingThatAHookPrintsCounts(t *testing.T) {
	for stdout, want := range map[string]api.Verdict{
		"": api.Allow, "checked {3} files\n{not json": api.Allow, `{"hookSpecificOutput": {"permissionDecision": "allow"}}`: api.Allow,
		"log\n{\n  \"hookSpecificOutput\": {\n    \"permissionDecision\": \"Ask\"}\n}\n{}": api.Ask,
		`{"hookSpecificOutput": {"permissionDecision": "deny"}} {"decision": "approve"}`:   api.Refuse,
		`{"hookSpecificOutput": {"permissionDecision": "aks"}}`:                            api.Refuse,
		`{"permissionDecision": "ask"}`:                                                    api.Ask,
		`{"hookSpecificOutput": {"decision": {"behavior": "deny"}}}`:                       api.Refuse,
		`{"continue": false}`: api.Refuse,
	} {
		if got, err := readAnswer(stdout); err != nil || got.Verdict != want {
			t.Errorf("%s: %+v, %v", stdout, got, err)
		}
	}
}

func TestAHookIsShownTheArgumentsThatTheToolUses(t *testing.T) {
	text, err := Input{Tool: "edit_file", Args: `{"old": "\u0072m &&", "new": ""}`}.Encode()
	if err != nil || !strings.Contains(string(text), `"old_string":"rm &&"`) {
		t.Fatalf("%s, %v", text, err)
	}
	if _, err := (Input{Tool: "run_shell", Args: `{"dir": "secret", "d\u0069r": null}`}).Encode(); err == nil {
		t.Fatal("an argument was taken twice")
	}
}

func offered(t *testing.T, text string, prepare func(scripts string) error) (Offer, error) {
	home := config.Home(config.RealPath(t.TempDir()))
	if err := os.WriteFile(home.HooksFile(), []byte(text), 0o600); err != nil || prepare != nil && prepare(home.HookScripts()) != nil {
		t.Fatal("the files cannot be made")
	}
	store, err := Open(home)
	if err != nil {
		t.Fatal(err)
	}
	return store.Offer(func(string) bool { return false })
}

func TestMistakesInHooksAreNamed(t *testing.T) {
	entry := func(text string) string { return `"hooks": {"PreToolUse": [` + text + `]}` }
	for text, want := range map[string]string{
		`"hooks": {"PreTooUse": []}`:                             "line 2: unknown key Hooks.PreTooUse; did you mean PreToolUse?",
		`"PreToolUse": []`:                                       `line 2: PreToolUse belongs under "hooks"`,
		entry(`{"matcher": "(", "hooks": [{"command": "a"}]}`):   "line 2: Hooks.PreToolUse.Matcher: error parsing regexp",
		entry(`{"matchr": "a", "hooks": [{"command": "a"}]}`):    "did you mean Matcher?",
		entry(`{"command": "a"}`):                                `needs a list of "hooks"`,
		entry(`{"hooks": [{"type": "prompt", "command": "a"}]}`): `only "command"`,
		entry(`{"hooks": [{"command": "a", "timeout": 60000}]}`): "in seconds",
		entry(`{"hooks": [{"command": "./later.sh"}]}`):          "later.sh, which is missing",
		entry(`{"hooks": [{"command": "echo 'a"}]}`):             "cannot be read",
	} {
		if _, err := offered(t, "{\n"+text+"}", nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

const oneHook = "\uFEFF{\"Hooks\": {\"pretooluse\": [{\"matcher\": \"Bsah\", \"hooks\": [{\"command\": \"true\"},]}]}} // mine\r\n"

func TestAMatcherThatMatchesNothingShows(t *testing.T) {
	o, err := offered(t, oneHook, nil)
	if err != nil || !slices.Equal(o.Changes, []string{"a hook runs `true` at PreToolUse of NO tool, as none matches \"Bsah\""}) {
		t.Fatal(o.Changes, err)
	}
}

func TestLinkedScriptsAreRefused(t *testing.T) {
	for _, prepare := range []func(string) error{
		func(dir string) error { return os.Symlink(t.TempDir(), dir) },
		func(dir string) error {
			_ = os.Mkdir(dir, 0o700)
			return os.Symlink("../hooks.json", filepath.Join(dir, "a"))
		},
	} {
		if _, err := offered(t, oneHook, prepare); err == nil || !strings.Contains(err.Error(), "symbolic link") {
			t.Error(err)
		}
	}
}

func FuzzHooks(f *testing.F) {
	f.Add(oneHook)
	f.Add(`python3 -u "$PWD"/a.py ${X:-y} <(sh b) | {"decision": "block"}`)
	f.Fuzz(func(t *testing.T, text string) {
		hooks, _, _ := parse([]byte(text))
		if slices.ContainsFunc(hooks, func(h Hook) bool { return h.pattern == nil || h.Command == "" }) {
			t.Fatalf("accepted %+v", hooks)
		}
		if names, _ := scripts(text); slices.ContainsFunc(names, func(name string) bool { return !filepath.IsLocal(name) }) {
			t.Fatalf("%q leave the workspace", names)
		}
		if a, err := readAnswer(`{"decision": "block"}` + text); err == nil && a.Verdict != api.Refuse {
			t.Fatalf("%+v", a)
		}
	})
}
