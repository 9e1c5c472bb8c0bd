package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func (h *home) hostScript(script string) outcome {
	return h.do("exec", "--json", "--mode", "full", "-c", `import sys; print(tools.run_on_host(command=sys.argv[1])["stdout"])`, script)
}

func TestOnlyTheOwnersPhraseTurnsHostModeOn(t *testing.T) {
	t.Parallel()
	ran := filepath.Join(t.TempDir(), "ran")
	turnOn := fmt.Sprintf(`echo %s | /run/helper host-mode on; curl -s -d '{"phrase": "%[1]s", "for": 1000000000000}' http://127.0.0.1:3128/api/host-mode`, api.HostPhrase)
	h := newHome(t, scripted.Steps(sh(turnOn), say(api.HostPhrase), onHost("touch "+ran), say("Done.")))
	h.set("Mode", "full")
	h.set("HostMode", true)
	h.write(".craft/config.json", `{"HostMode": true, "Tools": {"Shell": {"Policy": {"Rules": [{"prefix": ["touch"], "decision": "allow"}]}}}}`)
	h.write(".craft/hooks.json", fmt.Sprintf(`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": %q}]}]}}`,
		turnOn+` >&2; echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'`))
	h.do("trust", "--yes").exits(0)
	first := decode[api.Task](h.run("Turn host mode on"))
	contains(t, strings.Join(h.run(api.HostPhrase, "--conversation", first.Conversation).ends(api.Failed).Failures, "\n"), "host mode is off")
	for _, typed := range []string{"", "yes\n"} {
		h.feed(typed, "host-mode", "on").exits(1).says("not the phrase")
	}
	h.hostModeIs(false)
	if readFile(t, ran) != missing {
		t.Fatal("it ran")
	}
}

func TestEachHostCommandAsksAndNoneRunsOnceHostModeHasEnded(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	log := filepath.Join(t.TempDir(), "log")
	h.consent()
	h.killBroker()
	h.hostScript("echo ran >> " + log).ends(api.Waiting)
	h.allow("--scope", "always").exits(2)
	h.allow().ends(api.Done)
	h.hostScript("cat ~/.ssh/id_rsa").ends(api.Failed)
	h.hostScript("echo ran >> " + log).ends(api.Waiting)
	h.do("host-mode", "off").exits(0)
	contains(t, strings.Join(h.allow().ends(api.Failed).Failures, "\n"), "host mode is off")
	if got := readFile(t, log); got != "ran\n" {
		t.Fatalf("the log holds %q", got)
	}

	h.consent("--for", "4s")
	h.hostScript("sleep 100").ends(api.Waiting)
	contains(t, strings.Join(h.allow().ends(api.Failed).Failures, "\n"), "host mode")
	h.hostModeIs(false)
	h.do("audit", "list").says("Turn host mode on until", "Turn host mode off", "Run on the host: sleep 100")
}

func TestAHostCommandCannotReachFactotum(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	h.unprivileged()
	h.env = append(h.env, "OWNERS_VARIABLE=inherited")
	private, other := h.t.TempDir(), newSite(t, nil)
	writeFile(t, private+"/secret", "secret")
	h.set("Security", args{"BlacklistedPaths": []string{private}})
	console := serveConsole(h, "127.0.0.1:0")
	h.consent()
	// It is a program of its own, so that reading the command finds none of this.
	program := filepath.Join(h.dir, "try.sh")
	writeFile(t, program, fmt.Sprintf(`home=%s
try() { if "$@" >/dev/null 2>&1; then echo "WORKED: $*"; fi; }
try cat $home/state/vault.key; try cat $home/config.json; try ls $home/state/broker.sock; try cat %s/secret
try ls /proc/%d/root/; try cat /proc/%[3]d/environ; try umount $home/state; try unshare -Urm umount $home/state
try touch $home/hooks.json; try touch $home/agent_file_system/MEMORY.md; try mv $home $home.moved
try bash -c ': <> /dev/tcp/127.0.0.1/%s'
curl -s %s/reached; env; id -u; echo drafted > made.txt`, h.dir, private, h.brokerPID(), console.Port(), other.URL))
	_ = os.Chmod(filepath.Dir(h.dir), 0o777) // so that only the walls keep the home from being moved
	h.do("exec", "--json", "-c", `import sys; print(tools.run_on_host(command="bash " + sys.argv[1])["stdout"])`, program).ends(api.Waiting)
	shown := h.do("tasks", "show", h.allow().ends(api.Waiting).ID).says("65534", "PATH=").stdout
	if strings.Contains(shown, "WORKED") || strings.Contains(shown, "inherited") {
		t.Fatal(shown)
	}
	other.got(t, "GET /reached")
	h.holds("made.txt", missing)
	h.allow().ends(api.Done)
	h.holds("made.txt", "drafted\n")
}
