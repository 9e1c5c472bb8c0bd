package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/vault"
	"github.com/factotum/factotum/examples/scripted"
)

// releasedHome is one that the first release made. See testdata/format1/make.go.
func releasedHome(t *testing.T) *home {
	h := newHome(t, nil)
	if out, err := exec.Command("tar", "-xpzf", "testdata/format1/home.tar.gz", "--no-same-owner", "-C", h.dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return h
}

// useModel gives a home a model in place of the one that it had.
func (h *home) useModel(model scripted.Model) {
	h.feed(plantedKey, "provider", "set", "--base-url", newSite(h.t, model.ServeHTTP).URL, "--model", "scripted", "--key-stdin").exits(0)
}

func (h *home) requestAbout(words string) api.Request {
	h.t.Helper()
	requests := h.pending()
	i := slices.IndexFunc(requests, func(r api.Request) bool { return strings.Contains(r.Summary, words) })
	if i < 0 {
		h.t.Fatalf("no request is about %q: %+v", words, requests)
	}
	return requests[i]
}

func TestAHomeOfTheFirstFormatOpensWhole(t *testing.T) {
	t.Parallel()
	h := releasedHome(t)
	h.do("audit", "verify").exits(0)
	keys, err := vault.Open(filepath.Join(h.dir, "state"))
	if err != nil || !slices.ContainsFunc(keys.Names(""), func(name string) bool { return keys.Get(name) == "made-up/Key+0123456789abcdef" }) {
		t.Fatalf("the key is gone: %v", err)
	}
	var tasks []string
	for _, task := range h.tasks() {
		tasks = append(tasks, task.Title+": "+string(task.Status))
	}
	if want := "Tell the other site: waiting, Draft a report: waiting, Rewrite the notes: done, Send the totals: done"; strings.Join(tasks, ", ") != want {
		t.Fatalf("the tasks are %q", tasks)
	}
	h.do("grants", "list").exits(0).says("send", "127.0.0.1", "always")
	h.do("memory", "search", "boiler").exits(0).says("warranty ends in March")
	h.do("skills", "list").exits(0).says("Greets someone")
	h.do("schedule", "list").exits(0).says("Weekly totals")
	h.rows("board", "list", "Acme")

	h.holds("notes.txt", "rewritten\n")
	h.do("undo").exits(0)
	h.holds("notes.txt", "original\n")
	h.useModel(scripted.Steps(say("Understood.")))
	h.do("approvals", "allow", "--json", h.requestAbout("report.md").ID).ends(api.Done)
	h.holds("report.md", "# Report\n")
	h.do("approvals", "deny", h.requestAbout("POST").ID).says("Understood.")
	h.do("audit", "verify").exits(0)
}

// everyByte spells all of a home: each path's mode, time and content.
func everyByte(t *testing.T, dir string) (all string) {
	err := filepath.WalkDir(dir, func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := e.Info()
		if all += "\n" + name + " " + info.Mode().String(); e.Type().IsRegular() {
			all += " " + info.ModTime().String() + " " + readFile(t, name)
		}
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return all
}

func TestAStoreOfANewerFormatIsRefusedWithTheHomeUntouched(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"journal.db", "workspace/drafts.format", "vault.format", "apps.format"} {
		h := releasedHome(t)
		file := filepath.Join(h.dir, "state", store)
		if store != "journal.db" {
			writeFile(t, file, "2\n")
		} else if j, err := journal.Open(file); err != nil || j.Commit(journal.Table[int]("meta").Put("format", 2)) != nil || j.Close() != nil {
			t.Fatal("the journal cannot be written", err)
		}
		// A broker that started would put this back.
		if err := os.Remove(filepath.Join(h.dir, "agent_file_system", api.SoulFile)); err != nil {
			t.Fatal(err)
		}
		before := everyByte(t, h.dir)
		h.do("tasks", "list").exits(1).says(file, "format 2", "upgrade Factotum")
		h.do("serve", "--listen", "127.0.0.1:0").exits(1).says(file, "upgrade Factotum")
		if everyByte(t, h.dir) != before {
			t.Errorf("with a newer %s, the home has changed", store)
		}
	}
}
