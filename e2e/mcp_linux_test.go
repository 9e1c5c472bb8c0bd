package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

const serverKey = "mcp-key-51c7e0b2d94a66f3"

// addTester installs the server in testdata.
func (h *home) addTester(flags ...string) outcome {
	return h.do(slices.Concat([]string{"mcp", "add", "t", "--copy", "testdata/mcp"}, flags, []string{"--", "python3", "server.py"})...)
}

// finds brings a server's tools into a guest's view.
func (g *guest) finds(queries ...string) {
	for _, query := range queries {
		g.call("find_tools", args{"query": query}).gives()
	}
}

// evaluates has the server in testdata run an expression.
func (g *guest) evaluates(format string, values ...any) told {
	g.finds("t evaluates an expression")
	return g.call("mcp__t__python", args{"code": fmt.Sprintf(format, values...)})
}

func TestALocalServerHasOnlyItsFoldersItsHostsAndAPlaceholder(t *testing.T) {
	t.Parallel()
	var got []string
	echo := func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		text := fmt.Sprint(r.Header.Get("Authorization"), "|", user, password, "|", r.Header.Get("X-Note"), "|", r.URL.RawQuery)
		got = append(got, text)
		fmt.Fprint(w, text, " ", base64.StdEncoding.EncodeToString([]byte(text)))
	}
	h, own, other, third := newHome(t, nil), newSite(t, echo), newSite(t, echo), newSite(t, nil)
	h.reach(third)
	h.env = append(h.env, "ACCESS="+serverKey, "OWNERS_OWN=private")
	for _, name := range []string{"notes/a.txt", "docs/b.txt", "private.txt"} {
		h.write(name, "text of "+name)
	}
	if err := os.Symlink("../private.txt", h.path("notes/link")); err != nil {
		t.Fatal(err)
	}
	h.addTester("--folder", "notes", "--read-folder", "docs", "--host", own.URL, "--host", other.URL, "--secret", "ACCESS", "--secret-host", "ACCESS="+own.URL).
		exits(3).says("python (does not ask)", "Evaluates an expression", "open (asks)", "destroy (asks)", "docs (read only), notes", "ACCESS goes to "+own.Listener.Addr().String())
	h.python("tools.mcp__t__python()").exits(1).says("no tool named")
	h.do("mcp", "review", "t", "--yes").exits(0)

	g := h.guest()
	g.evaluates("sorted(os.listdir('/workspace')), open('/workspace/docs/b.txt').read()").gives("['docs', 'notes'], 'text of docs/b.txt'")
	for _, path := range []string{"/workspace/private.txt", "/workspace/notes/link", "/workspace/notes/../private.txt", "/tmp/private.txt"} {
		g.evaluates("open(%q).read()", path).fails("No such file")
	}
	for _, path := range []string{"/workspace/docs/new", "/workspace/new", "server.py"} {
		g.evaluates("open(%q, 'w')", path).fails("Read-only")
	}
	g.call("write_file", args{"path": "notes/a.txt", "content": "drafted"}).gives()
	g.evaluates("open('/workspace/notes/c.txt', 'w').write(open('/workspace/notes/a.txt').read()), open('/tmp/kept', 'w')").gives()
	g.call("read_file", args{"path": "notes/c.txt"}).gives("drafted")
	h.holds("notes/c.txt", missing)

	const placeholder = "factotum-placeholder-1-for-a-key"
	g.evaluates("os.environ['ACCESS'] == %q, 'OWNERS_OWN' in os.environ", placeholder).gives("True, False")
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+placeholder))
	g.evaluates("get(%q, Authorization=%q, **{'X-Note': %q})", own.URL+"?api_key="+placeholder+"&q="+placeholder, "Bearer "+placeholder, placeholder).gives("Bearer [key removed]")
	g.evaluates("(%q + %q) in get(%q, Authorization=%q)", serverKey[:9], serverKey[9:], own.URL, basic).gives("False")
	g.evaluates("get(%q, Authorization=%q)", other.URL, "Bearer "+placeholder).gives()
	g.evaluates("get(%q, b'x', Authorization=%q)", own.URL+"/oauth/token", "Bearer "+placeholder).gives("403", "hands out credentials")
	g.evaluates("get(%q)", third.URL).gives("403", "is not granted")
	g.evaluates("get('http://127.0.0.1:3128/call', b'read_file')").gives("403")
	third.got(t)
	want := []string{
		fmt.Sprintf("Bearer %s||%s|api_key=%[1]s&q=%[2]s", serverKey, placeholder),
		fmt.Sprintf("Basic %s|me%s||", base64.StdEncoding.EncodeToString([]byte("me:"+serverKey)), serverKey),
		"Bearer " + placeholder + "|||",
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the hosts got %q, want %q", got, want)
	}

	h.guest().evaluates("os.path.exists('/tmp/kept'), os.listdir('/workspace/notes').count('c.txt')").gives("False, 0")
	h.do("audit", "list").says("Requests to " + third.Listener.Addr().String() + " from the MCP server t")
	if strings.Contains(string(h.printed)+readFile(t, filepath.Join(h.dir, "state/journal.db")), serverKey) {
		t.Fatal("the key was printed or stored in plain text")
	}
}

func TestAServersFoldersHoldWithoutRoot(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("notes/a.txt", "")
	h.write("docs/server.py", readFile(t, "testdata/mcp/server.py"))
	h.unprivileged()
	h.do("mcp", "add", "t", "--yes", "--copy", h.path("docs"), "--folder", "notes", "--read-folder", "docs", "--", "python3", "server.py").exits(0)
	g := h.guest()
	g.evaluates("open('/workspace/notes/b.txt', 'w').write('x'), sorted(os.listdir('/workspace'))").gives("1, ['docs', 'notes']")
	g.evaluates("open('/workspace/docs/b.txt', 'w')").fails("Read-only")
}

func TestAServersToolsAskAreGrantedByNameAndAreWithheldWhenTheyChange(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.set("Limits", args{"RunOutputMiB": 1})
	h.addTester("--yes").exits(0)
	g := h.guest()
	if r := g.call("find_tools", args{"query": "sends a note, may destroy, changes its words"}).gives("mcp__t__post_it"); r.Meta["factotum/untrusted"] != "the MCP server t" {
		t.Fatal("a server's descriptions are not marked as untrusted:", r.Meta)
	}
	g.finds("t post", "t destroy", "t fickle")
	g.approved("mcp__t__post_it", nil, "--scope", "always").gives("done")
	g.call("mcp__t__post_it", args{"code": nil}).gives("done")
	g.approved("mcp__t__destroy", nil).gives("done")
	h.do("grants", "list").says("mcp__t__post_it")

	g.evaluates("change()").gives()
	g.call("mcp__t__fickle", nil).fails("has changed, and is withheld")
	g.call("mcp__t__fickle", nil).fails("no tool named")
	h.do("mcp", "list").says("active; 1 to review")

	g.evaluates("'x' * 2_000_000").fails("sent more than 1 MiB")
	g.evaluates("flood()").fails("sent more than 1 MiB")
	g.call("mcp__t__post_it", args{"code": "sys.exit('out of luck')"}).fails("exit status 1", "out of luck", "may or may not have taken effect")
	h.do("mcp", "review", "t", "--yes").exits(0).says("fickle (new or changed; does not ask)")
	g.call("mcp__t__fickle", nil).gives("done")
	h.set("Limits", args{"CommandSeconds": 1})
	g.evaluates("time.sleep(60)").fails("did not answer within 1s")

	h.do("mcp", "remove", "t").exits(0)
	g.call("mcp__t__python", nil).fails("no tool named")
	if grants := h.do("grants", "list", "--json").stdout; strings.Contains(grants, "mcp__") {
		t.Fatal(grants)
	}
}

func TestTheEverythingServerIsPinnedAtInstallAndGivesToolsResourcesAndPrompts(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(
		use("find_tools", args{"query": "everything tiny image"}), use("mcp__everything__get_tiny_image", nil),
		use("mcp__everything__resources", nil).And("mcp__everything__resources", args{"uri": "demo://resource/dynamic/text/7"}),
		use("mcp__everything__prompts", nil).And("mcp__everything__prompts", args{"name": "args-prompt", "arguments": args{"city": "Oslo"}}),
		use("run_javascript", args{"code": `console.log(typeof (await tools.mcp__everything__get_structured_content({location: "Chicago"})).temperature)`}),
		say("Done."),
	))
	const pasted = "```json\n" + `"everything": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-everything@2026.8.31"],}` + "\n```"
	h.feed(pasted, "mcp", "add", "--yes").exits(0).says("server-everything@2026.8.31 sha256-", "Hosts: none", "and resources, and prompts")
	h.set("Security", args{"PackageRegistries": []string{}})
	h.run("Try it").ends(api.Delivered)
	contains(t, strings.Join(h.results(), "\n"), "the MCP server everything", "image/png, 4033 bytes, saved as", "demo://resource/dynamic/text/{resourceId}", "Resource 7", "simple-prompt", "weather in Oslo", "number")
	if log := h.do("audit", "list").stdout; strings.Contains(log, "Requests to") {
		t.Fatal("it went online to start:", log)
	}
}

func serverWheel(version string) []byte {
	var data bytes.Buffer
	archive, info := zip.NewWriter(&data), "demo_server-"+version+".dist-info/"
	source, _ := os.ReadFile("testdata/mcp/server.py")
	for name, text := range map[string]string{
		"demo_server.py": "VERSION = '" + version + "'\n" + string(source), info + "RECORD": "",
		info + "METADATA":         "Metadata-Version: 2.1\nName: demo-server\nVersion: " + version + "\n",
		info + "WHEEL":            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "entry_points.txt": "[console_scripts]\ndemo-server = demo_server:sys.exit\n",
	} {
		file, _ := archive.Create(name)
		fmt.Fprint(file, text)
	}
	archive.Close()
	return data.Bytes()
}

func TestAPythonPackageStaysAtItsVersionUntilItIsUpdatedAndReviewed(t *testing.T) {
	t.Parallel()
	latest := "1.0"
	index := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Content-Type", "text/html"); strings.HasSuffix(r.URL.Path, ".whl") {
			_, _ = w.Write(serverWheel(latest))
		} else {
			fmt.Fprintf(w, `<a href="/demo_server-%s-py3-none-any.whl">it</a>`, latest)
		}
	})
	h := newHome(t, nil)
	h.do("mcp", "add", "--yes", "--host", index.URL, "--env", "PIP_INDEX_URL="+index.URL, "--", "uvx", "demo-server@latest").exits(0).says("demo-server==1.0 sha256-")
	latest = "2.0"
	h.python("print(tools.mcp__demo__python(code='VERSION'))").exits(0).says("1.0")
	h.do("mcp", "review", "demo", "--update").exits(3).says("demo-server==2.0")
	h.python("tools.mcp__demo__python()").exits(1).says("no tool named")
}

// outline is a tool without its words.
func outline(tool api.MCPTool) string {
	var strip func(any)
	strip = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				strip(item)
			}
		case map[string]any:
			for name, item := range value {
				if _, text := item.(string); text && (name == "description" || name == "$schema") {
					delete(value, name)
				}
				strip(item)
			}
		}
	}
	var schema any
	_ = json.Unmarshal(tool.Schema, &schema)
	strip(schema)
	line, _ := json.Marshal(args{"name": tool.Name, "free": tool.Free, "schema": schema})
	return string(line)
}

// matchesItsOutline checks a default server's part of appliance/mcp/defaults.json.
func (h *home) matchesItsOutline(name string) {
	var shipped map[string][]api.MCPTool
	_ = json.Unmarshal([]byte(readFile(h.t, "../appliance/mcp/defaults.json")), &shipped)
	var want, got []string
	for _, tool := range shipped[name] {
		want = append(want, outline(tool))
	}
	for _, tool := range decode[api.MCPServer](h.do("mcp", "review", name, "--json").exits(0)).Tools {
		got = append(got, outline(tool))
	}
	if len(got) == 0 || !slices.Equal(got, want) {
		h.t.Fatalf("defaults.json must have, for %s:\n%s", name, strings.Join(got, ",\n"))
	}
}

func TestTheFilesystemServerWorksOnTheDraftWithNoSetUp(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("a.txt", "one")
	h.do("exec", "--json", "-c", `tools.mcp__filesystem__write_file(path="b.txt", content=tools.mcp__filesystem__read_text_file(path="a.txt")["content"] + " two")`).ends(api.Waiting)
	contains(t, h.awaits("mcp__filesystem__write_file").Preview, `"content": "one two"`)
	h.allow().ends(api.Waiting)
	h.holds("b.txt", missing)
	h.allow().ends(api.Done)
	h.holds("b.txt", "one two")
	h.do("undo").exits(0)
	h.holds("b.txt", missing)
	h.matchesItsOutline("filesystem")

	servers := decode[[]api.MCPServer](h.do("mcp", "list", "--json").exits(0))
	for _, s := range servers {
		if matching(`@\d+\.\d+\.\d+`, s.Package) == nil || s.Hash == "" || len(servers) != 2 {
			t.Errorf("one of %d servers is %s, with the hash %q", len(servers), s.Package, s.Hash)
		}
	}

	h.do("mcp", "remove", "filesystem").exits(0).says("Turned filesystem off")
	const list = "tools.mcp__filesystem__list_allowed_directories()"
	h.python(list).exits(1).says("no tool named")
	h.do("mcp", "review", "filesystem", "--yes").exits(0)
	h.killBroker()
	h.env = append(h.env, "PATH="+t.TempDir())
	h.python(list).exits(1).says("containers need containerd", "nothing runs on the host")
}

func TestThePlaywrightServersBrowserObeysTheRulesForTheWeb(t *testing.T) {
	t.Parallel()
	hidden := newSite(t, nil)
	web := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><h1>Guest book</h1><form method=post action=/sign><input name=q value=Ada><button>Sign</button></form>`)
	})
	h := newHome(t, nil)
	h.reach(web)
	g := h.guest()
	if found := g.call("find_tools", args{"query": "browser"}).gives("browser_open").text; strings.Contains(found, "mcp__") {
		t.Fatal("the native browser does not come first:", found)
	}
	g.finds("playwright navigate", "playwright snapshot", "playwright click", "playwright screenshot")
	step := func(tool string, in args, request string) func() told {
		result := g.start(t.Context(), "mcp__playwright__browser_"+tool, in)
		h.awaits("mcp__playwright__browser_" + tool)
		h.allow().exits(0)
		if r := h.awaits("proxy_request"); r.Summary != request {
			t.Fatalf("it asks for %s, want %s", r.Summary, request)
		}
		return result
	}
	opened := step("navigate", args{"url": web.URL}, "GET "+web.URL+"/")
	h.allow().exits(0)
	opened().gives()
	g.approved("mcp__playwright__browser_snapshot", nil).gives(`heading "Guest book"`)
	g.approved("mcp__playwright__browser_take_screenshot", args{"scale": "css"}).gives().hasImage()
	clicked := step("click", args{"target": "button"}, "POST "+web.URL+"/sign")
	contains(t, h.request().Preview, "q=Ada")
	h.deny().exits(0)
	clicked()
	g.approved("mcp__playwright__browser_navigate", args{"url": hidden.URL})
	g.approved("mcp__playwright__browser_snapshot", nil).gives("AllowedEndpoints does not list")
	if seen := web.seen(); slices.Contains(seen, "POST /sign") {
		t.Fatal("the site got", seen)
	}
	hidden.got(t)
	h.matchesItsOutline("playwright")
}

func TestTheConsoleAddsReviewsAndRemovesAServer(t *testing.T) {
	browserTests{"MCP": consoleMCP}.run(t)
}

func consoleMCP(t *testing.T, browser playwright.Browser) {
	h := newHome(t, nil)
	b := openConsole(t, browser, h)
	h.addTester().exits(3)
	h.write("notes/a.txt", "")
	b.open("settings/mcp")
	b.sees("Needs review", "filesystem", "playwright")
	b.ok(b.GetByRole("button", playwright.PageGetByRoleOptions{Name: "Review"}).First().Click())
	b.sees("Evaluates an expression", "Does not ask")
	b.ok(b.GetByText("Change what it is granted").Click())
	b.fill("Hosts", "api.example.com")
	b.fill("Folders to read", "notes")
	b.fill("Secret variable", "ACCESS")
	b.fill("Its value", serverKey)
	b.photograph("settings-mcp")
	b.click("Check again")
	b.sees("ACCESS goes to api.example.com", "notes (read only)")
	b.click("Activate")
	b.lacks("Needs review")

	g := h.guest()
	g.finds("t post")
	result := g.start(t.Context(), "mcp__t__post_it", args{"code": "'<b>sent</b>'"})
	h.awaits("mcp__t__post_it")
	b.open("inbox")
	b.sees("<b>sent</b>", "only the MCP server t knows")
	b.photograph("inbox-guest")
	b.click("Allow once")
	result().gives("<b>sent</b>")

	b.open("settings/mcp")
	b.click("Remove")
	b.agree("Remove")
	b.fill("Command, URL or JSON", "docker run -i image")
	b.click("Add server")
	b.sees("cannot start another")
}
