// Make has a released binary make home.tar.gz, which every later release must open whole:
//
//	go run ./e2e/testdata/format1/make.go BINARY e2e/testdata/format1/home.tar.gz
//
// It was run with the build of commit ced44ca. Never make it again with a later
// one: a new format gets a folder of its own.
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/factotum/factotum/examples/scripted"
)

const (
	root      = "/tmp/factotum-format-1"
	home      = root + "/home"
	workspace = home + "/agent_file_system/workspace/"
)

func main() {
	must(os.Mkdir(root, 0o700))
	defer os.RemoveAll(root)
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	other := httptest.NewServer(http.NotFoundHandler())
	post := func(to string) scripted.Reply {
		return scripted.Use("http_request", scripted.Args{"url": to, "method": "POST", "body": "the totals"})
	}
	edit := func(name, content string) scripted.Reply {
		return scripted.Use("write_file", scripted.Args{"path": name, "content": content})
	}
	steps := map[string]scripted.Reply{
		"Rewrite the notes": edit("notes.txt", "rewritten\n"), "Draft a report": edit("report.md", "# Report\n"),
		"Send the totals": post(site.URL), "Tell the other site": post(other.URL),
	}
	model := httptest.NewServer(scripted.Model(func(r scripted.Request) scripted.Reply {
		for words, step := range steps {
			if r.Said("assistant") == nil && strings.HasSuffix(r.Last(), words) {
				return step
			}
		}
		return scripted.Say("Done.")
	}))

	write(home+"/config.json", `{"Security": {"AllowedEndpoints": ["`+site.Listener.Addr().String()+`", "`+other.Listener.Addr().String()+`"]}}`)
	write(workspace+"notes.txt", "original\n")
	write(root+"/greet/SKILL.md", "---\nname: greet\ndescription: Greets someone\n---\nGreet $ARGUMENTS warmly.\n")
	factotum(0, "made-up/Key+0123456789abcdef", "provider", "set", "--base-url", model.URL, "--model", "scripted", "--key-stdin")
	factotum(0, "", "memory", "add", "The boiler's warranty ends in March")
	factotum(0, "", "skills", "add", "--yes", root+"/greet")
	factotum(0, "", "schedule", "add", "--every", "week", "--name", "Weekly totals", "Total the sales")
	factotum(0, "", "apps", "import", "factotum:board")
	factotum(0, "", "apps", "call", "board", "save", `{"company": "Acme", "status": "Applied"}`)
	factotum(3, "", "run", "Send the totals")
	allow("POST "+site.URL, "--scope", "always")
	factotum(3, "", "run", "Rewrite the notes")
	allow("notes.txt")
	factotum(3, "", "run", "Draft a report")
	factotum(3, "", "run", "Tell the other site")
	factotum(0, "", "stop")
	out, err := exec.Command("sh", "-c", `flock "$1/state/broker.lock" tar -czf "$0" -C "$1" --owner=0 --group=0 --numeric-owner --exclude=broker.sock .`, os.Args[2], home).CombinedOutput()
	if err != nil {
		log.Panicf("%v: %s", err, out)
	}
}

// allow approves the one request that waits, if it is the one expected.
func allow(summary string, flags ...string) {
	var requests []struct{ ID, Summary string }
	must(json.Unmarshal(factotum(0, "", "approvals", "list", "--json"), &requests))
	if len(requests) != 1 || !strings.Contains(requests[0].Summary, summary) {
		log.Panicf("%+v wait, and not %q", requests, summary)
	}
	factotum(0, "", append([]string{"approvals", "allow", requests[0].ID}, flags...)...)
}

func factotum(status int, stdin string, args ...string) []byte {
	cmd := exec.Command(os.Args[1], args...)
	cmd.Env = append(os.Environ(), "FACTOTUM_HOME="+home, "CONTAINERD_ADDRESS="+root+"/none", "TZ=UTC", "XDG_CURRENT_DESKTOP=", "TERM_PROGRAM=")
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), os.Stderr
	out, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != status {
		log.Panicf("%q gave %v: %s", args, cmd.ProcessState, out)
	}
	return out
}

func write(name, content string) {
	must(os.MkdirAll(filepath.Dir(name), 0o700))
	must(os.WriteFile(name, []byte(content), 0o600))
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}
