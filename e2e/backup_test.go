package e2e

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/backup/archive"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/examples/scripted"
)

const passphrase = "lantern otter gravel violin"

func (h *home) backUp() string {
	h.t.Helper()
	file := filepath.Join(h.t.TempDir(), "home.backup")
	h.feed(passphrase+"\n", "backup", file, "--passphrase-stdin").exits(0)
	return file
}

func (h *home) restore(file string, flags ...string) outcome {
	return h.feed(passphrase, append([]string{"restore", file, "--passphrase-stdin"}, flags...)...)
}

func (h *home) stopBroker() {
	h.t.Helper()
	claim, err := daemon.Claim(h.t.Context(), config.Home(h.dir))
	if err := errors.Join(err, claim.Close()); err != nil {
		h.t.Fatal(err)
	}
}

// applied has the owner's code change a file, and approves that.
func (h *home) applied(name, code string) api.Task {
	h.t.Helper()
	h.do("exec", "--json", "-c", code).ends(api.Waiting)
	return h.do("approvals", "allow", "--json", h.requestAbout(name).ID).ends(api.Done)
}

func TestABackupTakenUnderLoadRestoresToANewHome(t *testing.T) {
	t.Parallel()
	thinking, s := newGate(t), newSite(t, nil)
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		switch {
		case r.Said("assistant") != nil:
			return say("Sent with " + r.Header.Get("Authorization")[:12])
		case strings.HasSuffix(r.Last(), "later"):
			thinking.pass()
		}
		return post(s.URL, "once")
	})
	h.set("Security", args{"AllowedEndpoints": []string{s.Listener.Addr().String()}, "BlacklistedPaths": []string{h.path("private")}})
	h.run("Send it now").ends(api.Waiting)
	h.do("approvals", "allow", "--json", "--scope", "always", h.requestAbout("POST "+s.URL).ID).ends(api.Done)
	h.do("memory", "add", "The boiler's warranty ends in March").exits(0)
	h.feed(api.HostPhrase+"\n", "host-mode", "on").exits(0)
	h.do("schedule", "add", "--at", "in 1 hour", "Check the parcel").exits(0)
	h.do("schedule", "remind", "in 1 second", "Stretch").exits(0)
	h.board("Acme")
	old := time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC)
	h.write("private/secret", "not for tasks")
	h.write("own/line\nbreak "+strings.Repeat("é", 90), "odd")
	h.write("own/large", strings.Repeat(rand.Text()+"\n", 160_000))
	if err := errors.Join(os.Mkdir(h.path("own/empty"), 0o750), os.Symlink("/nowhere", h.path("own/link")), os.Chmod(h.path("own/large"), 0o751),
		os.Chtimes(h.path("own/large"), old, old), syscall.Mkfifo(h.path("pipe"), 0o600)); err != nil {
		t.Fatal(err)
	}
	h.do("exec", "--json", "-c", "open('own/large', 'a').write('drafted')").ends(api.Waiting)
	const generation = "import os; os.makedirs('many', exist_ok=True)\nfor i in range(200): open(f'many/{i}', 'w').write(%q)"
	h.applied("many/", fmt.Sprintf(generation, "first"))
	h.do("exec", "--json", "-c", fmt.Sprintf(generation, "second")).ends(api.Waiting)
	lock, err := archive.NewLock(passphrase)
	if err != nil {
		t.Fatal(err)
	}

	// A task is about to send, an app takes rows, and an apply has begun.
	sending := h.start("", "run", "--json", "Send it later")
	thinking.await(t)
	var load sync.WaitGroup
	applying := h.start("", "approvals", "allow", "--json", h.requestAbout("many/").ID)
	load.Go(func() {
		for range 10 {
			h.do("apps", "call", "board", "save", `{"company": "Meanwhile", "status": "Offer"}`)
		}
	})
	eventually(t, "the apply has begun", func() bool {
		return readFile(t, filepath.Join(h.dir, "state/workspace/swap.journal")) != missing || h.read("many/0") == "second"
	})
	var backup bytes.Buffer
	if _, err := daemon.Attach(config.Home(h.dir)).Backup(t.Context(), api.BackupOrder{Lock: lock, File: "-"}, &backup); err != nil {
		t.Fatal(err)
	}
	load.Wait()
	thinking.open()
	sent, second := sending().ends(api.Done), applying().ends(api.Done)
	h.do("audit", "list").says("with the keys")

	fresh := newHome(t, nil)
	fresh.feed(passphrase+backup.String(), "restore", "-", "--passphrase-stdin").exits(0).says(sent.ID+" (Send it later) was under way", "Host mode", "is paused")
	wantTree(t, fresh.path("own"), treeOf(t, h.path("own")))
	wantTree(t, fresh.path("many"), treeOf(t, h.path("many")))
	if info, err := os.Stat(fresh.path("own/large")); err != nil || !info.ModTime().Equal(old) {
		t.Errorf("the time is lost: %v, %v", info, err)
	}
	fresh.do("memory", "search", "boiler").says("warranty ends in March")
	fresh.do("schedule", "list").says("Check the parcel")
	fresh.do("host-mode", "status").says("off")
	fresh.rows("board", "list", "Acme")
	fresh.python("open('private/secret')").exits(1)
	eventually(t, "no task runs", func() bool { return !strings.Contains(fresh.do("tasks", "list").stdout, "running") })
	s.got(t, "POST /", "POST /")
	fresh.run("Send it under the grant").ends(api.Done)
	if asked := h.asked(); len(s.seen()) != 3 || asked[len(asked)-1].Header.Get("Authorization") != "Bearer "+plantedKey {
		t.Errorf("the grant or the key is lost: %q", s.seen())
	}
	for _, next := range []api.Status{api.Waiting, api.Done} { // a large file's copy is a new one to a review, but no conflict
		fresh.do("approvals", "allow", "--json", fresh.requestAbout("own/large").ID).ends(next)
	}
	fresh.holds("own/large", h.read("own/large")+"drafted")
	fresh.do("undo", second.ID).exits(0)
	fresh.holds("many/199", "first")
	h.holds("many/199", "second")
	fresh.do("audit", "verify").exits(0)
	fresh.do("audit", "list").says("Restore the backup of")
}

func TestACopyOfAHomeNeverActsOnTheOriginalsFiles(t *testing.T) {
	t.Parallel()
	fresh, h := newHome(t, nil), newHome(t, func(r scripted.Request) scripted.Reply {
		words := strings.Fields(r.Last())
		return scripted.Steps(use("write_file", args{"path": words[len(words)-1], "content": "after"}), say("Done."))(r)
	})
	inHome := func(h *home, name string) string { return filepath.Join(h.dir, "notes", name) }
	write := func(name string) api.Request {
		writeFile(t, inHome(h, name), "before")
		h.run("Change " + inHome(h, name)).ends(api.Waiting)
		return h.requestAbout("Apply 1 change: " + inHome(h, name))
	}
	applied := h.do("approvals", "allow", "--json", write("applied").ID).ends(api.Done)
	write("drafted")
	hooks := `{"hooks": {"PreToolUse": [{"matcher": "none", "hooks": [{"type": "command", "command": "sh %s/hooks/check.sh"}]}]}}`
	writeFile(t, filepath.Join(h.dir, "hooks/check.sh"), "exit 0")
	writeFile(t, filepath.Join(h.dir, "hooks.json"), fmt.Sprintf(hooks, h.dir))
	h.do("trust", "--yes").exits(0)
	file := h.backUp()
	h.stopBroker()
	before := everyByte(t, h.dir)

	fresh.restore(file).exits(0)
	fresh.do("undo", applied.ID).exits(0)
	// What the owner saw named the old place, so they are asked about the new one.
	fresh.do("approvals", "allow", "--json", fresh.requestAbout(inHome(h, "drafted")).ID).ends(api.Waiting)
	fresh.do("approvals", "allow", "--json", fresh.requestAbout("Apply 1 change: "+inHome(fresh, "drafted")).ID).ends(api.Done)
	if readFile(t, inHome(fresh, "applied")) != "before" || readFile(t, inHome(fresh, "drafted")) != "after" || everyByte(t, h.dir) != before {
		t.Error("the wrong home has changed")
	}
	contains(t, readFile(t, filepath.Join(fresh.dir, "hooks.json")), fmt.Sprintf(hooks, fresh.dir))
	fresh.do("trust", "--json").exits(0).says(`"hooks":1`)
}

func TestARestoreThatFailsChangesNothingAndOneThatReplacesKeepsTheOldHome(t *testing.T) {
	t.Parallel()
	// Its workspace lies elsewhere, and its vault's key is a credential.
	from, elsewhere, credentials := newHome(t, nil), t.TempDir(), t.TempDir()
	from.env = append(from.env, "CREDENTIALS_DIRECTORY="+credentials)
	h := releasedHome(t)
	writeFile(t, filepath.Join(credentials, "factotum-vault"), readFile(t, filepath.Join(h.dir, "state/vault.key")))
	if err := errors.Join(os.MkdirAll(from.path(".."), 0o700), os.Symlink(elsewhere, from.path("."))); err != nil {
		t.Fatal(err)
	}
	noise := make([]byte, 2<<20)
	rand.Read(noise)
	from.write("noise", string(noise))
	file := from.backUp()
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
		t.Fatal(info, err)
	}
	whole, before := readFile(t, file), everyByte(t, h.dir)

	h.restore(file).exits(1).says("is not empty", "--replace")
	h.feed("wrong", "restore", file, "--passphrase-stdin", "--replace").exits(1).says("not the backup's passphrase")
	h.do("restore", file, "--replace").exits(2).says("--passphrase-stdin")
	for text, want := range map[string]string{
		"": "not a backup", whole[:17]: "cut short", whole[:200]: "cut short", whole[:len(whole)/2]: "cut short", whole[:len(whole)-1]: "cut short",
		strings.Replace(whole, " 1\n", " 2\n", 1): "upgrade Factotum",
	} {
		h.feed(passphrase+"\r\n"+text, "restore", "-", "--passphrase-stdin", "--replace").exits(1).says("nothing was restored", want)
	}
	full := exec.Command("sh", "-c", `ulimit -f 1000; exec "$@"`, "sh", h.binary, "restore", file, "--passphrase-stdin", "--replace")
	full.Env, full.Stdin = h.env, strings.NewReader(passphrase)
	out, _ := full.CombinedOutput()
	contains(t, string(out), "nothing was restored", "noise: file too large")
	if everyByte(t, h.dir) != before {
		t.Fatal("a restore that failed has changed the home")
	}

	done := decode[api.Restored](h.restore(file, "--replace", "--json").exits(0))
	h.holds("noise", string(noise))
	h.holds("notes.txt", missing)
	h.do("audit", "verify").exits(0)
	aside := newHome(t, nil)
	aside.dir, aside.env = done.Replaced, append(aside.env, "FACTOTUM_HOME="+done.Replaced)
	aside.rows("board", "list", "Acme")
}

func TestABackupGoesOnlyWhereItDoesNoHarm(t *testing.T) {
	t.Parallel()
	h, precious := newHome(t, nil), filepath.Join(t.TempDir(), "thesis.txt")
	writeFile(t, precious, "mine")
	h.feed(passphrase, "backup", precious, "--passphrase-stdin").exits(1).says("is no backup")
	h.feed("\n", "backup", precious+"2", "--passphrase-stdin").exits(2).says("empty")
	h.atTerminal("backup", precious+"2").sees("Passphrase").types("one\r").sees("again").types("two\r").sees("differ").exits(1)
	h.atTerminal("backup", "-").sees("not for the screen").exits(2)
	h.tasks()
	h.feed(passphrase, "backup", h.path("b"), "--passphrase-stdin").exits(2).says("which it is a backup of")
	h.do("backup", "status").says("no backup yet")
	if left, _ := filepath.Glob(h.path("*b*")); left != nil || readFile(t, precious) != "mine" {
		t.Errorf("it left %q", left)
	}
}

func TestScheduledBackupsAreTakenRotatedAndTellOfFailure(t *testing.T) {
	t.Parallel()
	h, folder := newHome(t, nil), filepath.Join(t.TempDir(), "backups")
	h.write("kept", "this")
	h.feed(passphrase, "backup", "schedule", folder, "--keep", "2", "--every", "6h", "--passphrase-stdin").exits(0).says("every 6 hours", "only while")
	status := func() api.Backups { return decode[api.Backups](h.do("backup", "status", "--json").exits(0)) }
	// Without what is noted of the last backup, the next is due.
	serveAgain := func() {
		h.killBroker()
		if err := os.Remove(filepath.Join(h.dir, "state/backup.json")); err != nil {
			t.Fatal(err)
		}
		serveConsole(h, "127.0.0.1:0")
		eventually(t, "it has tried", func() bool { s := status(); return s.Last != nil || s.Failure != "" })
	}
	serveAgain()
	first := status().Last.File
	h.restore(first, "--replace").exits(1).says("`factotum serve` is running")
	start := first[:len(first)-len("2001-01-01-000000Z.backup")]
	oldest, others := start+"2001-01-01-000000Z.backup", filepath.Join(folder, "factotum-other0-2001-01-01-000000Z.backup")
	for _, name := range []string{oldest, start + "2002-01-01-000000Z.backup", others} {
		writeFile(t, name, "old")
	}
	serveAgain()
	if kept, _ := filepath.Glob(start + "*"); len(kept) != 2 || readFile(t, oldest) != missing || readFile(t, others) != "old" {
		t.Fatalf("it kept %q", kept)
	}
	if next := time.Until(status().Next); next < 5*time.Hour || next > 6*time.Hour || strings.Contains(everyByte(t, h.dir), passphrase) {
		t.Errorf("the next is in %v, or the passphrase is on disk", next)
	}
	fresh := newHome(t, nil)
	fresh.restore(status().Last.File).exits(0)
	fresh.holds("kept", "this")

	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	serveAgain()
	h.do("notices", "--all").says("The backup failed", folder)
	if decode[api.Backups](h.do("backup", "off", "--json").exits(0)).Plan != nil {
		t.Error("the plan stays")
	}
}

func TestUndoDataIsPrunedByAgeAndSizeButNeverTheLatest(t *testing.T) {
	t.Parallel()
	h, cache, longAgo := newHome(t, nil), t.TempDir(), time.Now().AddDate(-1, 0, 0)
	var tasks []string
	for _, name := range []string{"too-much", "fits", "too-old", "latest"} {
		h.write(name, strings.Repeat("x", 600<<10))
		tasks = append(tasks, h.applied(name, fmt.Sprintf("open(%q, 'w').write('new')", name)).ID)
	}
	h.stopBroker()
	h.set("Keep", args{"UndoMiB": 1})
	stamp := filepath.Join(h.dir, "state/tidied")
	old, _ := filepath.Glob(filepath.Join(h.dir, "state/workspace/applied/*[34].task-*/moves"))
	for _, name := range append(old, stamp) {
		if err := os.Chtimes(name, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
	h.env = append(h.env, "XDG_CACHE_HOME="+cache, "HOME="+cache) // so that the real cache is left alone
	h.tasks()
	eventually(t, "it has tidied", func() bool {
		info, err := os.Stat(stamp)
		return err == nil && info.ModTime().After(longAgo.Add(time.Hour))
	})
	h.do("undo", tasks[0]).exits(1).says("its undo data was pruned", "Keep.UndoDays")
	h.do("undo", tasks[2]).exits(1).says("its undo data was pruned")
	h.do("undo", tasks[1]).exits(0)
	h.do("undo", tasks[3]).exits(0)
	if left, _ := filepath.Glob(filepath.Join(h.dir, "state/workspace/applied/*/old/*")); left != nil {
		t.Errorf("%q stay", left)
	}
}
