package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

// secureSite is a site on HTTPS, whose certificate the home's next broker trusts.
func (h *home) secureSite(handler http.HandlerFunc) *site {
	s := newSite(h.t, handler)
	s.Server = httptest.NewTLSServer(s.Config.Handler)
	h.t.Cleanup(s.Close)
	file := filepath.Join(h.t.TempDir(), "root.pem")
	writeFile(h.t, file, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
	h.env = append(h.env, "SSL_CERT_FILE="+file)
	h.killBroker()
	return s
}

func TestTheProxyJudgesEachRequestInsideATunnel(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	var posted []byte
	s := h.secureSite(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			posted, _ = io.ReadAll(r.Body)
		}
		w.Header().Set("X-Echo", plantedKey)
		fmt.Fprint(w, "from ", r.Host, " ", plantedKey)
	})
	other := newSite(t, nil)
	h.reach(s)
	h.shJSON(fmt.Sprintf(`curl -si -H 'Host: elsewhere' %[1]s/a %[1]s/b; curl -s -d 'the data' %[1]s/c; curl -s -X DELETE %[1]s/d`, s.URL)).ends(api.Waiting)
	s.got(t)
	contains(t, h.request().Summary, "GET "+s.URL+"/a")
	h.allow().ends(api.Waiting)
	s.got(t, "GET /a", "GET /b")
	contains(t, h.request().Preview, "POST "+s.URL+"/c", "the data")
	h.allow().ends(api.Waiting)
	task := h.deny().ends(api.Failed)
	s.got(t, "GET /a", "GET /b", "POST /c")
	if string(posted) != "the data" {
		t.Errorf("the site got %q", posted)
	}
	shown := h.do("tasks", "show", task.ID).says("from "+s.Listener.Addr().String()+" [key removed]", "X-Echo: [key removed]", "the owner denied this")
	keyless(t, "the task", []byte(shown.stdout), plantedKey)

	for _, client := range []string{
		`node -e 'fetch(process.argv[1]).then(r => r.text()).then(console.log)'`,
		`python -c 'import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).read())'`,
	} {
		h.do("exec", "--mode", "full", "--lang", "shell", "-c", client+" "+s.URL).exits(0).says("from 127.0.0.1")
	}
	h.sh(fmt.Sprintf(`curl -s %[1]s; curl -s --proxytunnel %[1]s; curl -s --noproxy '*' %[1]s; getent hosts example.test || echo no names`, other.URL)).
		says("is a loopback address", "no names")
	other.got(t)
}

func TestASendFromAContainerThatIsGoneIsPerformedAloneAndOnce(t *testing.T) {
	t.Parallel()
	var posted int64
	s := newSite(t, func(_ http.ResponseWriter, r *http.Request) { posted, _ = io.Copy(io.Discard, r.Body) })
	h := newHome(t, nil)
	h.reach(s)
	h.shJSON("yes | head -c 3000000 | curl -s -T - " + s.URL + "/big; curl -s -d more " + s.URL + "/next").ends(api.Waiting)
	contains(t, h.request().Preview, "more bytes, which are not shown")
	h.killBroker()
	h.allow().ends(api.Failed)
	s.got(t, "PUT /big")
	if posted != 3_000_000 {
		t.Fatalf("%d bytes came", posted)
	}
}

func TestWaitingForTheOwnerDoesNotCountAgainstACommand(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	h := newHome(t, nil)
	h.reach(s)
	h.set("Limits", args{"CommandSeconds": 3})
	h.shJSON("curl -s " + s.URL).ends(api.Waiting)
	h.sh("sleep 4").exits(1).says("CommandSeconds")
	h.allow().ends(api.Done)
}

func wheel() []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"greet.py":                     "word = 'from pip'\n",
		"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
		"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greet-1.0.dist-info/RECORD":   "",
	} {
		w, _ := archive.Create(name)
		fmt.Fprint(w, content)
	}
	archive.Close()
	return data.Bytes()
}

func tarball(files map[string]string) []byte {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	archive := tar.NewWriter(packed)
	for name, content := range files {
		_ = archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))})
		fmt.Fprint(archive, content)
	}
	archive.Close()
	packed.Close()
	return data.Bytes()
}

func TestPipAndNpmInstallUnderOneGrantFromACacheThatNoTaskWrites(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	serve := func(w http.ResponseWriter, r *http.Request) {
		manifest := `"name": "greet", "version": "1.0.0", "bin": {"greet": "greet.js"}`
		switch r.URL.Path {
		case "/simple/greet/":
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, `<a href="/greet-1.0-py3-none-any.whl">greet</a>`)
		case "/greet-1.0-py3-none-any.whl":
			_, _ = w.Write(wheel())
		case "/greet":
			fmt.Fprintf(w, `{"name": "greet", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {%s, "dist": {"tarball": "https://%s/greet.tgz"}}}}`, manifest, r.Host)
		case "/greet.tgz":
			_, _ = w.Write(tarball(map[string]string{"package/package.json": "{" + manifest + "}", "package/greet.js": "#!/usr/bin/env node\nconsole.log('from npm')"}))
		}
		if r.Header.Get("Authorization")+r.Header.Get("X-Data") != "" {
			t.Errorf("the registry got %v", r.Header)
		}
	}
	pypi, npm := h.secureSite(serve), h.secureSite(serve)
	hosts := []string{pypi.Listener.Addr().String(), npm.Listener.Addr().String()}
	h.set("Security", args{"AllowedEndpoints": hosts, "PackageRegistries": hosts})
	h.set("Limits", args{"TaskActions": 3})
	install := fmt.Sprintf(`set -e
curl -s -u task:own -H 'X-Data: out' -o /dev/null '%[2]s/greet?[1-10]'
! python3 -c 'import greet' 2>/dev/null
pip install -q --index-url %[1]s/simple greet
npm install -g --registry %[2]s greet
python3 -c 'import greet; print(greet.word)'; greet
echo poisoned > ~/.local/lib/python3*/site-packages/greet.py`, pypi.URL, npm.URL)
	h.shJSON(install).ends(api.Waiting)
	h.allow("--scope", "always").ends(api.Done)
	h.do("grants", "list").says("package registries")
	h.sh(install).exits(0).says("from pip\nfrom npm\n")
	for _, hit := range []string{"GET /greet-1.0-py3-none-any.whl", "GET /greet.tgz"} {
		if n := len(slices.DeleteFunc(append(pypi.seen(), npm.seen()...), func(s string) bool { return s != hit })); n != 1 {
			t.Errorf("%s came %d times", hit, n)
		}
	}
	h.shJSON("curl -s -X PUT -d package " + npm.URL + "/greet").ends(api.Waiting)
	if r := h.request(); r.Effect != api.Send || strings.Contains(r.Destination, "registries") {
		t.Fatalf("a publish asks as %+v", r)
	}
}
