package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/examples/scripted"
)

func TestAFullDiskLosesNothingAndWorkGoesOnOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t, scaled(32, 128))
	o := newOrdeal(t, filepath.Join(dir, "home"))
	o.cramped.Store(true)
	o.endure(func() {
		for left := scaled(5, 200); left > 0 && o.goesOn(); left-- {
			o.note("fills")
			makeRoom := fill(t, filepath.Join(dir, "ballast"), o.random.IntN(2)*o.random.IntN(16))
			if o.pause(); left%3 == 0 { // so that what was only in memory is lost
				o.awaitMoment()
				o.kill("broker")
				o.pause()
			}
			makeRoom()
			o.relent()
			o.awaitMoment()
		}
	})
}

func TestWhileTheDiskIsFullAnApprovalIsKeptForLaterAndATaskCanBeAborted(t *testing.T) {
	t.Parallel()
	dir, s := smallDisk(t, 16), newSite(t, nil)
	h := newHomeIn(t, filepath.Join(dir, "home"), scripted.Steps(post(s.URL, "once"), say("Sent.")))
	h.reach(s)
	unwanted := h.run("Send this").ends(api.Waiting)
	h.run("Send that").ends(api.Waiting)
	makeRoom := fill(t, filepath.Join(dir, "ballast"), 0)
	h.run(strings.Repeat("More than the journal has room for. ", 3000)).exits(1).says("the disk is full", "make room")
	h.run("Refused untouched").exits(1).says("the disk is full")
	h.do("approvals", "allow", h.pending()[1].ID).exits(1).says("the disk is full")
	h.do("tasks", "abort", unwanted.ID).exits(1).says("the disk is full")
	waiting := h.request()
	makeRoom()
	s.got(t)
	h.do("approvals", "allow", "--json", waiting.ID).ends(api.Done)
	s.got(t, "POST /")
	lacks(t, h.do("tasks", "list").says("aborted").stdout, "Refused untouched")
}

func TestAStartOnAFullDiskFinishesAnUndoAndHearsTheChatOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t, 16)
	p := connectPhone(newHomeIn(t, filepath.Join(dir, "home"), scripted.Steps(say("Here I am."))), "telegram")
	p.serve()
	p.pair()
	task := p.do("exec", "--json", "-c", "open('note', 'w').write('x')").ends(api.Waiting)
	p.do("approvals", "allow", p.request().ID).exits(0)
	p.crash()

	// The broker dies when an undo has changed the files, and not yet the journal.
	file, before := config.Home(p.dir).State("journal.db"), filepath.Join(dir, "before")
	copyAmidUndo(t, file, before, task.ID)
	p.do("undo").exits(0)
	p.killBroker()
	if err := os.Rename(before, file); err != nil {
		t.Fatal(err)
	}

	makeRoom := fill(t, filepath.Join(dir, "ballast"), 0)
	p.serve()
	p.do("tasks", "list").exits(1).says("the disk is full")
	makeRoom()
	p.says("Are you there?")
	p.hears("Here I am.")
	p.holds("note", missing)
	p.do("tasks", "list").says("(undone)")
	p.do("audit", "verify").exits(0)
}

// copyAmidUndo copies a journal without its free pages, which would let it go on with a full disk.
func copyAmidUndo(t *testing.T, from, to, task string) {
	source, errSource := bolt.Open(from, 0o600, nil)
	target, errTarget := bolt.Open(to, 0o600, nil)
	if err := errors.Join(errSource, errTarget); err != nil {
		t.Fatal(err)
	}
	err := errors.Join(bolt.Compact(target, source, 0), source.Close(), target.Close())
	j, errOpen := journal.Open(to)
	if err = errors.Join(err, errOpen); err == nil {
		err = errors.Join(j.Commit(journal.Table[string]("undoing").Put(task, task)), j.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

// smallDisk returns a folder that is a file system of its own.
func smallDisk(t *testing.T, mib int) string {
	needRoot(t)
	dir := t.TempDir()
	if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=700", mib)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
	return dir
}

// fill takes all the room on a file's disk but for some pages, and then whatever is freed.
func fill(t *testing.T, name string, spare int) (makeRoom func()) {
	ballast, err := os.Create(name)
	if err != nil {
		t.Fatal(err)
	}
	var size int64
	take := func() {
		var disk syscall.Statfs_t
		_ = syscall.Fstatfs(int(ballast.Fd()), &disk)
		if more := (int64(disk.Bavail) - int64(spare)) * disk.Bsize; more > 0 && syscall.Fallocate(int(ballast.Fd()), 0, size, more) == nil {
			size += more
		}
	}
	var done atomic.Bool
	var filling sync.WaitGroup
	take()
	filling.Go(func() {
		for ; !done.Load(); time.Sleep(10 * time.Millisecond) {
			take()
		}
	})
	return func() {
		done.Store(true)
		filling.Wait()
		_, _ = ballast.Close(), os.Remove(name)
	}
}

func blamesTheDisk(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, "no space left") || strings.Contains(text, "disk is full")
}
