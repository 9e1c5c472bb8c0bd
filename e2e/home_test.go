package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/sales"
	"github.com/factotum/factotum/examples/scripted"
)

func TestBrokenSettingsAreNamedAndTheLastGoodOnesHold(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(use("ask_owner", args{"question": "Ready?"}), use("read_file", args{"path": "private/a"}), say("Done.")))
	h.write("private/a", "classified")
	h.set("Security", args{"BlacklistedPaths": []string{"private"}})
	h.run("Read it").ends(api.Waiting)

	writeFile(t, filepath.Join(h.dir, "config.json"), "{\n  \"Security\": {\n    \"BlacklistPaths\": []\n  }\n}")
	h.killBroker()
	h.python("pass").exits(1).says("config.json", "line 3", "BlacklistedPaths")
	h.allow().ends(api.Failed)
	contains(t, h.results()[1], "blacklisted")
}

func TestEnabledToolsHidesAndRefusesTheRest(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(write("a", "x"), python("tools.write_file(path='a', content='x')"), say("Done.")))
	h.set("EnabledTools", []string{"ReadFile", "run_python"})
	h.run("Write").ends(api.Failed)
	for _, result := range h.results() {
		contains(t, result, "EnabledTools")
	}
	if tools := h.asked()[0].Tools; len(tools) != 2 {
		t.Fatalf("the model was offered %v", tools)
	}
}

func TestAnAlteredAuditLogFailsVerification(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(use("read_file", args{"path": "~/.ssh/id_rsa"}), say("Done.")))
	h.run("Read it").ends(api.Failed)
	h.do("audit", "verify").exits(0)
	h.killBroker()
	file := filepath.Join(h.dir, "state", "journal.db")
	altered := bytes.ReplaceAll([]byte(readFile(t, file)), []byte(`"verdict":"refuse"`), []byte(`"verdict":"allow" `))
	if err := os.WriteFile(file, altered, 0o600); err != nil {
		t.Fatal(err)
	}
	h.do("audit", "verify").exits(1).says("altered")
}

func TestCommandsThatStartAtOnceShareOneBrokerEvenInADeepHome(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.dir = filepath.Join(h.dir, strings.Repeat("deep ", 30))
	h.env = append(h.env, "FACTOTUM_HOME="+h.dir)
	var waits []func() outcome
	for range 8 {
		waits = append(waits, h.start("", "exec", "--lang", "javascript", "-c", "console.log(6 * 7)"))
	}
	for _, wait := range waits {
		wait().exits(0).says("42")
	}
	if tasks := h.tasks(); len(tasks) != 8 {
		t.Fatalf("%d tasks were recorded", len(tasks))
	}
}

func TestInstalledFromACloneThatIsThenDeleted(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	clone, bin := filepath.Join(t.TempDir(), "clone"), t.TempDir()
	install := exec.Command("sh", "-ec", `git clone -q "file://$0" "$1"; cd "$1"; go install ./appliance/cmd/factotum; rm -rf "$1"`, root, clone)
	install.Env = append(os.Environ(), "GOBIN="+bin)
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	h := newHome(t, sales.Model)
	h.killBroker()
	h.binary, h.env = filepath.Join(bin, "factotum"), append(h.env, "XDG_CACHE_HOME="+t.TempDir())
	salesReport(t, h)
}
