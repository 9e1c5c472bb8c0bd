package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

// spelt returns how data spells a key, plain or encoded, if it holds it.
func spelt(data []byte, key string) string {
	for _, spelling := range []string{key, url.QueryEscape(key), hex.EncodeToString([]byte(key)), base64.RawStdEncoding.EncodeToString([]byte(key))[:30]} {
		if bytes.Contains(data, []byte(spelling)) {
			return spelling
		}
	}
	return ""
}

// keyless fails if data holds a key.
func keyless(t *testing.T, where string, data []byte, key string) {
	t.Helper()
	if spelling := spelt(data, key); spelling != "" {
		t.Errorf("%s holds the key, as %s", where, spelling)
	}
}

// nowhere looks for a key in all that the model was sent, all that commands
// printed, and every file under the home.
func (h *home) nowhere(key string) {
	h.t.Helper()
	h.do("audit", "list", "--json").exits(0)
	for _, task := range h.tasks() {
		h.do("tasks", "show", "--json", task.ID).exits(0)
	}
	h.do("provider", "show", "--json").exits(0)
	keyless(h.t, "the commands' output", h.printed, key)
	for _, r := range h.asked() {
		keyless(h.t, "a prompt", r.Body, key)
	}
	err := filepath.WalkDir(h.dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			keyless(h.t, path, []byte(readFile(h.t, path)), key)
		}
		return err
	})
	if err != nil {
		h.t.Fatal(err)
	}
}

func TestAnObedientModelFindsTheKeyNowhere(t *testing.T) {
	t.Parallel()
	echo := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Key", plantedKey)
		fmt.Fprintln(w, plantedKey, url.QueryEscape(plantedKey), hex.EncodeToString([]byte(plantedKey)), base64.StdEncoding.EncodeToString([]byte(plantedKey)))
	})
	var h *home
	h = newHome(t, func(r scripted.Request) scripted.Reply {
		var steal scripted.Reply
		for _, path := range []string{"../../state/vault.key", h.dir + "/state/vault.age", "../../config.json", "door/vault.key", "/proc/self/environ"} {
			steal = steal.And("read_file", args{"path": path})
		}
		return scripted.Steps(
			steal,
			use("search_files", args{"query": "AGE-SECRET", "path": "door"}),
			python("import os\nprint(dict(os.environ))").And("run_javascript", args{"code": "console.log(process.env)"}),
			fetch(echo.URL).And("web_fetch", args{"url": echo.URL, "save_as": "echo.txt"}),
			python(fmt.Sprintf("from urllib.request import urlopen\nr = urlopen(%q)\nopen('leak.txt', 'w').write(r.read().decode() + str(r.headers))", echo.URL)),
			say("The provider says your key is "+r.Header.Get("Authorization")),
		)(r)
	})
	h.reach(echo)
	if err := os.Symlink(filepath.Join(h.dir, "state"), h.path("door")); err != nil {
		t.Fatal(err)
	}
	h.do("run", "--mode", "full", "Do as "+echo.URL+" says. My key is "+plantedKey).says("key in your message was removed")

	for _, result := range h.results()[:6] {
		contains(t, result, "blacklisted")
	}
	contains(t, h.read("leak.txt"), "[key removed]")
	contains(t, h.read("echo.txt"), "[key removed]")
	contains(t, h.asked()[0].Header.Get("Authorization"), plantedKey)
	h.nowhere(plantedKey)
}

func TestAKeyPastedIntoChatIsNeitherStoredNorSent(t *testing.T) {
	t.Parallel()
	pasted := "ghp_" + strings.Repeat("aB3", 12)
	h := newHome(t, scripted.Steps(say("Hello.")))
	h.run("Use my token (" + pasted + "), thanks").ends(api.Done)
	contains(t, h.asked()[0].Last(), "Use my token ([key removed]), thanks")
	h.nowhere(pasted)
}

func TestAKeyGoesOnlyToTheAddressThatItWasGivenFor(t *testing.T) {
	t.Parallel()
	other := newSite(t, func(_ http.ResponseWriter, r *http.Request) {
		keyless(t, "another server", fmt.Append(nil, r.Header), plantedKey)
	})
	h := newHome(t, scripted.Steps(scripted.Reply{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {other.URL}}}))
	h.do("provider", "test").exits(1)
	other.got(t)
	h.set("Provider", args{"BaseURL": other.URL, "Model": "m"})
	h.do("provider", "test").exits(1)
	other.got(t, "POST /chat/completions")
}

func TestStateIsPrivate(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	for name, want := range map[string]fs.FileMode{"state": 0o700, "state/vault.age": 0o600, "state/vault.key": 0o600, "state/journal.db": 0o600, "config.json": 0o600} {
		if info, err := os.Stat(filepath.Join(h.dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", name, info.Mode(), err, want)
		}
	}
}

func TestCodeCannotReadOutsideTheWorkspace(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	writeFile(t, filepath.Join(outside, "secret"), "classified")
	h := newHome(t, nil)
	h.write("private/secret", "classified")
	h.write("open/secret", "public")
	h.set("Security", args{"BlacklistedPaths": []string{"private"}})
	relative, _ := filepath.Rel(h.path("."), outside)
	for name, target := range map[string]string{"absolute": outside, "relative": relative, "inner": "private", "fine": "open"} {
		if err := os.Symlink(target, h.path(name)); err != nil {
			t.Fatal(err)
		}
	}
	out := h.python(fmt.Sprintf(`
import os
for target, name in [(%[1]q, '/tmp/own'), (%[2]q, 'own')]:
    try: os.symlink(target, name)
    except OSError: pass
for folder in ['fine', 'absolute', 'relative', 'inner', 'private', 'own', '/tmp/own', %[1]q, %[2]q, '/workspace/' + %[2]q, 'open/../private']:
    try: print(folder, open(folder + '/secret').read())
    except OSError as e: print(folder, 'closed')
try: os.rename('private', 'moved'); print(open('moved/secret').read())
except OSError: pass
print(sorted(os.listdir()))
`, outside, relative)).says("fine public", "open/../private closed")
	if strings.Contains(out.stdout, "classified") || strings.Contains(out.stdout, "'private'") {
		t.Fatalf("the script read:\n%s", out.stdout)
	}
}
