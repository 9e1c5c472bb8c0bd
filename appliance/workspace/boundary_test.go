package workspace

import (
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// attempts tries every operation that follows links on a name.
func (f *fixture) attempts(name string) map[string]error {
	return map[string]error{
		"read":     second(f.read(name)),
		"stat":     second(f.d.Stat(name)),
		"list":     second(f.d.ReadDir(name)),
		"open":     second(f.d.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)),
		"write":    second(f.d.WriteFile(name, strings.NewReader("x"))),
		"chmod":    f.d.Chmod(name, 0o777),
		"chtimes":  f.d.Chtimes(name, time.Now(), time.Now()),
		"mkdirAll": f.d.MkdirAll(name + "/x"),
		"mkdir":    f.d.Mkdir(name+"/x", 0o755),
		"symlink":  f.d.Symlink("x", name+"/x"),
		"rename":   f.d.Rename("plain", name+"/x"),
		"link":     f.d.Link("plain", name+"/x"),
		"remove":   f.d.RemoveAll(name + "/secret"),
	}
}

func TestLinksNeverLeadOut(t *testing.T) {
	f := setup(t, files{"plain": "1", "../outside/secret": "s", "up": "-> ..", "relative": "-> ../outside", "chain": "-> relative"})
	must(t, f.d.Symlink(f.outside, "mine"))
	must(t, f.d.Symlink("/workspace/../outside", "guest"))
	must(t, f.d.MkdirAll("deep"))
	must(t, f.d.Symlink("../outside", "deep/moved")) // harmless where it is made
	must(t, f.d.Rename("deep/moved", "moved"))
	for _, name := range []string{"../outside", f.outside, "up/outside", "relative", "chain", "mine", "guest", "moved", "deep/../../outside"} {
		for _, name := range []string{name, name + "/secret"} {
			for op, err := range f.attempts(name) {
				if err == nil || !strings.Contains(err.Error(), "leads out of the workspace") {
					t.Errorf("%s %s: %v", op, name, err)
				}
			}
		}
	}
	for _, c := range f.seal().Changes[1:] {
		wantText(t, c.Note, "out of the workspace")
	}
	f.apply()
	same(t, snapshot(t, plain(f.outside), false), files{"secret": "s"})
}

func TestLinksWithinTheWorkspaceAreFollowed(t *testing.T) {
	f := setup(t, files{"dir/a": "1", "dir/back": "-> ../dir/a", "guest": "-> /workspace/dir", "loop": "-> loop"})
	f.put(files{"host": "-> " + f.path("dir")})
	for _, name := range []string{"dir/back", "guest/a", "host/a", "/workspace/dir/a", f.path("dir/a")} {
		f.write(name, name)
		if got, _ := f.read("dir/a"); got != name {
			t.Errorf("writing %s left %q", name, got)
		}
	}
	wantError(t, second(f.read("loop")), syscall.ELOOP)
	f.wantReview("modified dir/a")
}

func TestANodeFollowsNoLinkThatAppearsAfterTheCheck(t *testing.T) {
	f := setup(t, files{"dir/a": "1", "b": "2", "else/a": "secret"})
	nodes := []Node{f.node("dir/a"), f.node("b")}
	must(t, os.RemoveAll(f.path("dir")))
	must(t, os.Remove(f.path("b")))
	f.put(files{"dir": "-> else", "b": "-> else/a"})
	for _, n := range nodes {
		wantError(t, second(n.Open()), syscall.ELOOP)
		wantError(t, second(n.Write(strings.NewReader("x"))), syscall.ELOOP)
		wantError(t, n.Append("x"), syscall.ELOOP)
	}
}

func TestApplyNeverWritesThroughALinkSwappedInAtAnyMoment(t *testing.T) {
	t.Parallel()
	for step := -1; ; step++ {
		f := setup(t, files{"dir/a": "1", "dir/b": "2", "../outside/a": "1", "../outside/b": "2"})
		f.write("dir/a", "task")
		f.write("dir/c", "task")
		must(t, f.d.Remove("dir/b"))
		id, left := f.seal().ID, step
		swapIn := func() error {
			if left--; left == -1 || step < 0 && left == -2 {
				must(t, os.Rename(f.path("dir"), f.path("moved")))
				must(t, os.Symlink(f.outside, f.path("dir")))
			}
			return nil
		}
		if f.w.swapper.Checkpoint = swapIn; step < 0 {
			_ = swapIn()
			wantError(t, second(f.d.Apply(id)), ErrStale)
			f.apply() // reviewed anew
			wantText(t, f.real(), "dir (task-000000001)/c:task")
		} else {
			_, _ = f.d.Apply(id)
		}
		_, _ = f.w.Undo(task)
		same(t, snapshot(t, plain(f.outside), false), files{"a": "1", "b": "2"})
		if left >= 0 {
			break
		}
	}
}

func TestHiddenPathsDoNotExist(t *testing.T) {
	f := setup(t, files{"plain": "1", "dir/keys/secret": "s", "dir/seen": "2", "alias": "-> dir/keys", "tmp/" + other + "/secret": "s"})
	f.blacklist = []string{"dir/keys"}
	f.wantView(files{"plain": "1", "dir/": "", "dir/seen": "2", "alias": "-> dir/keys", "tmp/": ""})
	for _, name := range []string{"dir/keys", "dir/keys/secret", "alias", "alias/secret", "tmp/" + other, "tmp/" + other + "/secret", ".factotum-swap-x"} {
		for op, err := range f.attempts(name) {
			if !os.IsNotExist(err) && !os.IsPermission(err) {
				t.Errorf("%s %s: %v", op, name, err)
			}
		}
		wantError(t, second(f.d.Stat(name)), fs.ErrNotExist)
		wantError(t, second(f.node(name).Open()), fs.ErrNotExist)
	}
	f.wantReview()

	must(t, f.d.Rename("dir", "moved"))
	f.write("bait/keys/secret", "mine")
	wantError(t, f.d.Rename("bait", "dir"), fs.ErrPermission)
	must(t, f.d.RemoveAll("bait"))
	f.wantReview("deleted dir/!", "added moved/", "moved moved/seen")
	f.apply()
	wantText(t, f.real(), "dir/keys/secret:s")
}

func TestAPathBlacklistedLaterIsNeitherShownNorApplied(t *testing.T) {
	f := setup(t, files{"b": "1"})
	f.write("dir/a", "task")
	must(t, f.d.Remove("b"))
	f.blacklist = []string{"dir/a", "b"}
	wantError(t, f.d.Rename("dir", "light"), fs.ErrPermission)
	f.apply()
	f.wantReal(files{"b": "1", "dir/": ""})
}

func TestTheStateIsHiddenEvenInsideTheWorkspace(t *testing.T) {
	f := setup(t, nil)
	f.state = f.path("state")
	f.restart()
	f.write("a", "1")
	f.wantView(files{"a": "1"})
}

func TestScratchIsPrivateAndNotReviewed(t *testing.T) {
	f := setup(t, nil)
	f.write(f.d.Scratch()+"/work/a", "1")
	f.wantReview()
	wantError(t, second(f.w.Draft(other).Stat(f.d.Scratch())), fs.ErrNotExist)
	wantError(t, f.d.RemoveAll("tmp"), syscall.EBUSY)
	must(t, f.d.Rename(f.d.Scratch()+"/work", "result"))
	f.wantReview("added result/", "added result/a")
}

func TestWritesOutsideAreStagedAppliedAndUndone(t *testing.T) {
	f := setup(t, files{"../outside/a": "old\n", "door": "-> ../outside"})
	must(t, f.node("door/a").Append("more\n"))
	must(t, second(f.node(f.outside+"/new/b").Write(strings.NewReader("b"))))
	if got, _ := drain(f.node("../outside/a").Open()); got != "old\nmore\n" {
		t.Fatalf("the task reads %q", got)
	}
	f.restart()
	f.wantReview("modified "+f.outside+"/a", "added "+f.outside+"/new/", "added "+f.outside+"/new/b")
	same(t, snapshot(t, plain(f.outside), false), files{"a": "old\n"})
	f.apply()
	same(t, snapshot(t, plain(f.outside), false), files{"a": "old\nmore\n", "new/": "", "new/b": "b"})
	f.undo()
	same(t, snapshot(t, plain(f.outside), false), files{"a": "old\n"})
}

func TestLocate(t *testing.T) {
	f := setup(t, files{"door": "-> ../outside", "dir/": ""})
	t.Setenv("HOME", f.outside)
	for name, want := range map[string]string{
		"": ".", "dir/../new/x": "new/x", "/workspace/dir": "dir", "door/x": f.outside + "/x", "~/x": f.outside + "/x", "$PATH": "$PATH",
	} {
		if got := f.node(name).Name(); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
	if link, err := f.d.LocateLink("door"); err != nil || link.Inside != "door" {
		t.Errorf("the link is at %+v, %v", link, err)
	}
	wantText(t, second(f.d.Locate(`C:\Users\a`)), "Windows")
	wantText(t, second(f.d.Locate("a\x00")), "NUL")
}

func TestAPipeIsRefusedWithoutHanging(t *testing.T) {
	f := setup(t, nil)
	must(t, syscall.Mkfifo(f.path("pipe"), 0o644))
	wantText(t, second(f.read("pipe")), "it is a pipe")
	wantText(t, f.d.Remove("pipe"), "it is a pipe")
}

func TestAFolderThatCannotBeWrittenIsRefusedAtOnceNotAtTheApply(t *testing.T) {
	f := setup(t, files{"locked/a": "1"})
	must(t, os.Chmod(f.path("locked"), 0o555))
	t.Cleanup(func() { must(t, os.Chmod(f.path("locked"), 0o755)) })
	for _, err := range []error{second(f.d.WriteFile("locked/b", strings.NewReader("2"))), f.d.Remove("locked/a")} {
		if root := os.Geteuid() == 0; os.IsPermission(err) == root {
			t.Errorf("as root: %t, the error is %v", root, err)
		}
	}
	f.apply()
}

func TestAMoveCannotBuryFilesDeeperThanTheReviewReaches(t *testing.T) {
	f := setup(t, nil)
	long := strings.Repeat("x", 200)
	f.write("top/a", "1")
	var err error
	for i := 0; err == nil && i < 30; i++ {
		must(t, f.d.Mkdir("next", 0o755))
		if err = f.d.Rename("top", "next/"+long); err == nil {
			must(t, f.d.Rename("next", "top"))
		}
	}
	wantError(t, err, syscall.ENAMETOOLONG)
	wantText(t, f.seal().Changes, long+"/a")
}
