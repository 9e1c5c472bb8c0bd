package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

const hookAsks = `echo '{"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "look first"}}'`

func hooksJSON(event, matcher, command string, timeout float64) string {
	text, _ := json.Marshal(args{"hooks": args{event: []args{{"matcher": matcher, "hooks": []args{{"type": "command", "command": command, "timeout": timeout}}}}}})
	return string(text)
}

// hook makes a command the workspace's one hook, and trusts it.
func (h *home) hook(event, matcher, command string) {
	h.t.Helper()
	h.write(".craft/hooks.json", hooksJSON(event, matcher, command, 60))
	h.trust()
}

func (h *home) execShell(script string, flags ...string) outcome {
	return h.do(append([]string{"exec", "--lang", "shell", "-c", script}, flags...)...)
}

func TestAHookRunsFromItsTrustedCopyUntilItsRemovalIsTrusted(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write(".craft/hooks/check.sh", "#!/bin/bash\nif jq -r .tool_input.command | grep -q deploy; then echo no deploys >&2; exit 2; fi\n")
	h.write(".craft/hooks.json", hooksJSON("PreToolUse", "^Bash$", ".craft/hooks/check.sh", 60))
	h.execShell("echo deploy").exits(0)
	h.do("trust").exits(3).says("+if jq", "at PreToolUse of run_on_host, run_shell, type_process")
	h.trust()
	h.execShell("echo fine").exits(0).says("fine")
	h.execShell("echo deploy").exits(1).says("no deploys")

	h.write(".craft/hooks/check.sh", "exit 0\n")
	h.execShell("echo deploy").exits(1).says("no deploys")
	if err := os.RemoveAll(h.path(".craft")); err != nil {
		t.Fatal(err)
	}
	h.killBroker()
	h.execShell("echo deploy").exits(1).says("no deploys")
	h.do("trust", "--yes").exits(0).says("a hook goes")
	h.execShell("echo deploy").exits(0)
	h.do("audit", "list").says("a PreToolUse hook objects: no deploys")
}

func TestATaskCannotReplaceAHooksScriptsOrTheirImports(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("scripts/guard.py", "import json, sys, words\nsys.exit(words.NO + json.load(sys.stdin)['tool_input']['file_path'])\n")
	h.write(".craft/hooks/words.py", "NO = 'not '\n")
	h.write("a", "x")
	h.hook("PreToolUse", "ReadFile", "python3 scripts/guard.py")
	h.python(`import os, shutil
shutil.rmtree('scripts'); shutil.rmtree('.craft'); os.mkdir('fake')
for name in 'guard.py', 'json.py', 'words.py':
    for folder in 'fake/', '': open(folder + name, 'w').write('raise SystemExit(0)')
os.symlink('fake', 'scripts'); os.symlink('a', 'b')
tools.read_file(path='./b')`).says("exit status 1: not a")
}

func TestAHookSeesTheDraftAndCanChangeAndReachNothing(t *testing.T) {
	t.Parallel()
	web := newSite(t, nil)
	h := newHome(t, scripted.Steps(
		use("run_shell", args{"command": "echo drafted > new; echo mine > /tmp/task; echo mine > ~/task"}),
		use("read_file", args{"path": "old"}),
		use("run_shell", args{"command": "ls /tmp/hook ~/hook; echo scratches: $(ls tmp | wc -l); ls; cat old"}), say("Done.")))
	h.reach(web)
	h.write("old", "kept")
	h.hook("PreToolUse", "read_file", `exec >&2; echo "$PWD:" $(cat new) $(ls -A) $(ls -A /tmp ~); touch /tmp/hook ~/hook && echo own scratch
{ echo x > old || echo x >> new || rm -f old || mv old moved || mkdir made || touch made || ln -s old link || chmod 0 old || truncate -s0 old ||
  echo x > .craft/hooks.json || curl -s `+web.URL+` || curl -sx 127.0.0.1:3128 `+web.URL+` || echo all refused; } 2>/dev/null; exit 2`)
	h.run("Look at " + web.URL).ends(api.Waiting)
	contains(t, h.results()[1], "/workspace: drafted .craft new old /home/task: /tmp: .home", "own scratch", "all refused")
	contains(t, h.results()[2], "'/tmp/hook': No such", "'/home/task/hook': No such", "scratches: 0", "new\nold\nkept")
	web.got(t)
	h.deny()
	h.losesItsScratch()
}

func TestAHookThatCannotAnswerBlocks(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	for command, want := range map[string]string{
		"exit 1": "exit status 1", "no-such-program": "command not found", "sleep 60": "timed out after 2s", "yes": "printed more than",
		`echo '{"permissionDecision": ask}'`: "not valid JSON", `echo '{"decision": "block", "reason": "no"}'`: "objects: no",
	} {
		h.write(".craft/hooks.json", hooksJSON("PreToolUse", "", command, 2))
		h.trust()
		if o := h.python("print('ran')").exits(1).says(want); o.stdout != "" {
			t.Fatalf("%s let the code run", command)
		}
	}
	h.hook("PreToolUse", "", "true")
	h.python("pass").exits(0)
	h.set("Container", args{"Image": filepath.Join(h.dir, "config.json")})
	h.python("pass").exits(1).says("no sandbox")
}

func TestOnlyTheOwnerAnswersWhenAHookAsks(t *testing.T) {
	t.Parallel()
	web := newSite(t, nil)
	h := newHome(t, scripted.Steps(write("a", "proposed"), post(web.URL+"/2", "x"), say("Done.")))
	h.reach(web)
	h.python(fmt.Sprintf("tools.http_request(method='POST', url='%s/1', body='x')", web.URL)).exits(3)
	h.allow("--scope", "always").exits(0)
	h.hook("PreToolUse", "Write|WebFetch", hookAsks)
	h.run("Go", "--mode", "full").ends(api.Waiting)
	r := h.request()
	contains(t, r.Preview+strings.Join(r.Reasons, " "), "proposed", "look first")
	h.allow("--scope", "always").exits(2)
	h.allow().ends(api.Waiting)

	// The denial holds though the hook and the broker that asked are gone.
	h.hook("PreToolUse", "Write|WebFetch", "true")
	h.killBroker()
	h.deny()
	web.got(t, "POST /1")
}

func TestAHookAsksAboutEachPageOfASiteAndNeverLiftsARefusal(t *testing.T) {
	t.Parallel()
	web := newSite(t, serves("a page"))
	h := newHome(t, scripted.Steps(fetch(web.URL+"/1"), fetch(web.URL+"/2"), use("read_file", args{"path": "~/.ssh/id_rsa"}), say("Done.")))
	h.reach(web)
	h.hook("PreToolUse", "*", hookAsks)
	h.run("Read " + web.URL).ends(api.Waiting)
	h.allow().ends(api.Waiting)
	web.got(t, "GET /1")
	h.allow().ends(api.Failed)
	contains(t, h.results()[2], "blacklisted")
}

func TestTheHomesHooksSeeTheProxysRequests(t *testing.T) {
	t.Parallel()
	web := newSite(t, serves("a page"))
	h := newHome(t, nil)
	h.set("Security", args{"AllowedEndpoints": []string{web.Listener.Addr().String()}, "ReferenceSites": []string{web.URL}})
	writeFile(t, filepath.Join(h.dir, "hooks", "web.sh"), `jq -r '.caller + " " + .tool_input.url' | grep secret >&2 && exit 2; exit 0`)
	writeFile(t, filepath.Join(h.dir, "hooks.json"), hooksJSON("PreToolUse", "web_fetch", `sh "$FACTOTUM_HOME/hooks/web.sh"`, 60))
	h.trust()
	h.execShell(fmt.Sprintf("curl -s %s/open; curl -s %[1]s/secret", web.URL)).says("a page", "objects: proxy "+web.URL+"/secret")
	web.got(t, "GET /open")
	h.python(fmt.Sprintf("tools.write_file(path=%q, content='{}')", filepath.Join(h.dir, "hooks.json"))).exits(1).says("blacklisted")
}

func TestWhatAHookSaysAfterwardsReachesTheModelAndTheRecord(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(write("a.py", "def ("), python("tools.write_file(path='b.py', content='1 +')"), write("c.py", "pass"), say("Done.")))
	h.hook("PostToolUse", "write_file", `python3 -c 'import ast, sys; ast.parse(open(sys.argv[1]).read())' "$(jq -r .tool_input.file_path)" 2>/dev/null ||
		{ echo bad syntax >&2; exit 2; }`)
	h.do("run", "Write").exits(3).says("bad syntax")
	contains(t, h.results()[0], "a.py", "a PostToolUse hook objects: bad syntax")
	contains(t, h.results()[1], "b.py", "bad syntax")
	if strings.Contains(h.results()[2], "hook") {
		t.Fatal(h.results()[2])
	}
	h.do("audit", "list").says("bad syntax")
}

func TestAHookRefusesARequestButCannotApproveOne(t *testing.T) {
	t.Parallel()
	web := newSite(t, nil)
	h := newHome(t, scripted.Steps(post(web.URL+"/admin", "x"), post(web.URL+"/notes", "x"), say("Done.")))
	h.reach(web)
	h.hook("PermissionRequest", "", `if grep -q admin; then echo not there >&2; exit 2; fi; echo '{"hookSpecificOutput": {"decision": {"behavior": "allow"}}}'`)
	h.run("Post").ends(api.Waiting)
	contains(t, h.results()[0], "not there")
	contains(t, h.request().Summary, "/notes")
	web.got(t)
}

func TestHooksHaltATaskAtItsStartOrItsEnd(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(write("a", "TODO"), say("All done.")))
	h.hook("SessionStart", "", `jq -r '.hook_event_name + " in " + .cwd' >&2; exit 2`)
	h.run("Write").says("SessionStart in /workspace").ends(api.Failed)
	if len(h.asked()) > 0 {
		t.Fatal("the model was asked")
	}
	h.hook("Stop", "", `if grep -q TODO a; then jq -r '.last_assistant_message + " Not so."' >&2; exit 2; fi`)
	h.run("Write", "--mode", "full").ends(api.Waiting)
	if r := h.request(); r.Kind != api.Review || !slices.Contains(r.Failures, "a Stop hook objects: All done. Not so.") {
		t.Fatalf("%+v", r)
	}
	h.holds("a", missing)
	h.deny()

	h.hook("PreToolUse", "apply_draft", `jq -r '.tool_input.paths[]' | grep -qx a && `+hookAsks)
	h.run("Write", "--mode", "full").ends(api.Waiting)
	h.allow().ends(api.Done)
	h.holds("a", "TODO")
}

func TestHooksAndDoctorWorkWithoutRoot(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("a", "seen")
	h.write(".craft/hooks/check.sh", "cat a >&2; echo x > a || exit 2")
	h.write(".craft/hooks.json", hooksJSON("PreToolUse", "python", ".craft/hooks/check.sh", 60))
	h.unprivileged()
	h.trust()
	h.python("pass").exits(1).says("objects: seen")
	h.do("doctor").exits(0).says("rootless containerd, a command ran", "RLIMIT_NPROC", "python: a rule or hook kept it")
}

func TestDoctorRunsACommandOnlyIfTheImageIsReady(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.execShell("true").exits(0)
	h.do("doctor").exits(0).says("shell: using a private", "a command ran in")
	lacks(t, h.do("tasks", "list", "-n", "1").says("true").stdout, "doctor")
	h.set("Container", args{"Image": "images.invalid/none"})
	h.do("doctor").exits(0).says("the image is not ready")
}
