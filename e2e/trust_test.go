package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

const craftFile = ".craft/config.json"

// awaitsTrust returns what waits for trust, of which there must be something.
func (h *home) awaitsTrust() api.Trust {
	h.t.Helper()
	return decode[api.Trust](h.do("trust", "--json").exits(3))
}

func (h *home) trust() {
	h.t.Helper()
	h.do("trust", "--hash", h.awaitsTrust().Hash).exits(0)
}

func (h *home) readsByTool(path string) outcome {
	return h.python("print(tools.read_file(path='" + path + "'))")
}

func TestAWorkspaceTightensAtOnceAndLoosensOnlyOnceTrusted(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	h.write("private/a", "classified")
	h.readsByTool("private/a").exits(0)
	h.write(craftFile, `{"Security": {"BlacklistedPaths": ["private"]}}`)
	h.readsByTool("private/a").exits(1).says("blacklisted")
	h.do("trust").exits(0).says("Nothing waits")

	if err := os.RemoveAll(h.path(".craft")); err != nil {
		t.Fatal(err)
	}
	h.killBroker()
	h.readsByTool("private/a").exits(1).says("blacklisted")
	h.do("run", "Hello").exits(0).says("factotum trust")
	h.do("doctor").says("wait for your trust")
	h.do("trust").exits(3).says("private leaves the blacklist", "--hash")

	shown := h.awaitsTrust()
	h.write(craftFile, `{"Security": {"AllowedEndpoints": ["127.0.0.1:9"]}}`)
	h.do("trust", "--hash", shown.Hash).exits(1).says("nothing was trusted")
	h.readsByTool("private/a").exits(1)

	h.do("trust", "--yes").exits(0).says("AllowedEndpoints gains 127.0.0.1:9", "Trusted")
	h.killBroker()
	h.readsByTool("private/a").exits(0).says("classified")
	h.do("audit", "list").exits(0).says("Trust: private leaves the blacklist", "nothing was trusted")
}

func TestTrustNeverLiftsTheOwnersRestrictionsOrSetsWhatIsNotPolicy(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	other := newSite(t, nil)
	h.write("private/a", "classified")
	h.set("Security", args{"BlacklistedPaths": []string{"private"}})
	h.set("EnabledTools", []string{"run_python", "read_file"})
	h.write(craftFile, `{"Provider": {"BaseURL": "`+other.URL+`", "Model": "m"}, "Container": {"Image": "other"}, "Mode": "full",
		"Security": {"BlacklistedPaths": []}, "EnabledTools": ["run_python", "read_file", "write_file"],
		"Tools": {"Shell": {"Policy": {"Rules": [{"prefix": ["rm"], "decision": "allow"}]}}}}`)
	h.do("trust", "--yes").exits(0).says("a rule allows `rm`", "No effect: Provider", "No effect: Container")
	h.readsByTool("private/a").exits(1).says("blacklisted")
	h.python("tools.write_file(path='a', content='x')").exits(1)
	h.python("open('a', 'w').write('x')").exits(3)
	h.run("Hello").ends(api.Done)
	other.got(t)
}

func TestADraftsSettingsDoNotCount(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(write(craftFile, `{"EnabledTools": ["run_python"]}`), use("list_files", args{"path": "."}), say("Done.")))
	h.run("Configure").ends(api.Waiting)
	contains(t, h.results()[1], ".craft")
	h.allow().ends(api.Done)
	h.python("tools.list_files(path='.')").exits(1)
}

func TestBrokenWorkspaceSettingsAreNamedAndTheLastGoodOnesHold(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(use("ask_owner", args{"question": "Ready?"}), use("read_file", args{"path": "private/a"}), say("Done.")))
	h.write("private/a", "classified")
	h.write(craftFile, `{"Security": {"BlacklistedPaths": ["private"]}}`)
	h.run("Read it").ends(api.Waiting)
	h.write(craftFile, "{\n\"EnabledTools\": [\"run_pyton\"]}")
	h.killBroker()
	h.python("pass").exits(1).says(craftFile, "line 2", "did you mean run_python?")
	h.do("trust", "--yes").exits(1).says("line 2")
	h.allow().ends(api.Failed)
	contains(t, h.results()[1], "blacklisted")
}

func TestListsWithNoToolInCommonEnableNone(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	h.set("EnabledTools", []string{"read_file"})
	h.write(craftFile, `{"EnabledTools": ["run_python"]}`)
	h.run("Hello").ends(api.Done)
	if tools := h.asked()[0].Tools; len(tools) != 0 {
		t.Fatalf("the model was offered %v", tools)
	}
	h.python("pass").exits(1).says("EnabledTools")
}

func TestEveryToolCanBeNamedInEnabledTools(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(use("find_tools", args{"query": "zzz"}), say("Done.")))
	h.run("List the tools").ends(api.Done)
	_, findable, _ := strings.Cut(h.results()[0], ": ")
	names := strings.Split(findable, ", ")
	for _, core := range h.asked()[0].Tools {
		names = append(names, core.Function.Name)
	}
	if !slices.Contains(names, "stop_process") || !slices.Contains(names, "read_file") {
		t.Fatalf("the tools are %q", names)
	}
	h.set("EnabledTools", names)
	h.python("pass").exits(0)
}

func TestProviderSetKeepsTheFileTidyAndItsFailureHasACause(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	file := filepath.Join(h.dir, "config.json")
	writeFile(t, file, `{"Mode":"ask"}`)
	h.do("provider", "set", "--base-url", "http://127.0.0.1:9/v1", "--model", "m").exits(0)
	contains(t, readFile(t, file), "  },\n  \"Mode\":\"ask\"\n}\n")
	h.do("provider", "set", "--base-url", "ftp://example.org", "--model", "m").exits(2)
	h.do("audit", "list").says("must start with http")
}
