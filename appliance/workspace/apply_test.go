package workspace

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestOnlyTheSealedManifestIsApplied(t *testing.T) {
	for name, meddle := range map[string]func(*fixture){
		"the task rewrites a file": func(f *fixture) { f.write("a", "evil") },
		"the task adds a file":     func(f *fixture) { f.write("c", "evil") },
		"the task deletes a file":  func(f *fixture) { must(f.t, f.d.Remove("b")) },
		"the task changes a mode":  func(f *fixture) { must(f.t, f.d.Chmod("a", 0o755)) },
		"the owner edits the file": func(f *fixture) { f.put(files{"a": "owner"}) },
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, files{"a": "1", "b": "2"})
			f.write("a", "good")
			id := f.seal().ID
			meddle(f)
			before := f.real()
			wantError(t, second(f.d.Apply(id)), ErrStale)
			same(t, f.real(), before)
		})
	}
}

func TestAFileLeftOpenCannotChangeWhatIsApplied(t *testing.T) {
	f := setup(t, nil)
	file, err := f.d.OpenFile("a", os.O_WRONLY|os.O_CREATE, 0o644)
	must(t, err)
	defer file.Close()
	must(t, second(file.WriteString("good")))
	id := f.seal().ID

	f.w.swapper.Checkpoint = func() error { return second(file.WriteAt([]byte("evil"), 0)) }
	wantError(t, second(f.d.Apply(id)), ErrStale)
	f.wantReal(files{})

	f.w.swapper.Checkpoint = nil
	must(t, second(file.WriteAt([]byte("good"), 0)))
	must(t, second(f.d.Apply(id)))
	must(t, second(file.WriteAt([]byte("evil"), 0)))
	f.wantReal(files{"a": "good"})
}

func TestAnEditDuringTheApplyIsKept(t *testing.T) {
	f := setup(t, files{"a": "1", "b": "2"})
	f.write("a", "task")
	f.write("b", "task")
	edit := sync.OnceFunc(func() { f.put(files{"b": "owner"}) })
	f.w.swapper.Checkpoint = func() error { edit(); return nil }
	wantError(t, second(f.d.Apply(f.seal().ID)), ErrStale)
	f.wantReal(files{"a": "1", "b": "owner"})
}

func TestApplyingTwiceChangesNothingMore(t *testing.T) {
	f := setup(t, files{"b": "1"})
	f.write("a", "task")
	id := f.seal().ID
	f.put(files{"b": "an edit elsewhere does not spoil the review"})
	must(t, second(f.d.Apply(id)))
	f.put(files{"a": "later", "b": "1"})
	f.restart()
	again, err := f.d.Apply(id)
	if listed, _ := f.w.Applied(task); err != nil || !slices.Equal(again, []string{"a"}) || !slices.Equal(listed, again) {
		t.Fatalf("applied %q, listed %q, %v", again, listed, err)
	}
	wantText(t, second(f.d.Apply("other")), "already been applied")
	f.wantReal(files{"a": "later", "b": "1"})
}

func TestConflictsKeepBothVersions(t *testing.T) {
	const beside = "a (" + task + ").md"
	write := func(f *fixture) { f.write("a.md", "task") }
	edit := func(f *fixture) { f.put(files{"a.md": "owner"}) }
	read := func(f *fixture) { must(f.t, second(f.read("a.md"))) }
	remove := func(f *fixture) { must(f.t, f.d.Remove("a.md")) }
	old, both := files{"a.md": "old"}, files{"a.md": "owner", beside: "task"}
	for name, c := range map[string]struct {
		start files
		steps []func(*fixture)
		why   string
		want  files
	}{
		"both edit":             {old, []func(*fixture){write, edit}, "was changed", both},
		"edit after a read":     {old, []func(*fixture){read, edit, write}, "was changed", both},
		"both create":           {nil, []func(*fixture){write, edit}, "was created", both},
		"the task writes again": {nil, []func(*fixture){write, edit, write}, "was created", both},
		"the task deletes":      {old, []func(*fixture){remove, edit}, "will not be deleted", files{"a.md": "owner"}},
		"the task deletes its own": {
			nil, []func(*fixture){write, edit, remove}, "will not be deleted", files{"a.md": "owner"},
		},
		"the owner deletes": {
			old, []func(*fixture){write, func(f *fixture) { must(f.t, os.Remove(f.path("a.md"))) }}, "was deleted", files{beside: "task"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, c.start)
			for _, step := range c.steps {
				step(f)
			}
			wantText(t, f.change().Conflict, c.why)
			before := f.real()
			f.apply()
			f.wantReal(c.want)
			f.undo()
			same(t, f.real(), before)
		})
	}
}

func TestWhatIsNoConflict(t *testing.T) {
	f := setup(t, files{"same": "old", "peeked": "old", "touched": "old", "saved": "old"})
	f.write("same", "agreed")
	must(t, second(drain(f.node("peeked").Peek())))
	must(t, f.d.Chtimes("touched", time.Now(), time.Now()))
	f.write("saved", "task")
	f.put(files{"same": "agreed", "peeked": "owner", "touched": "owner", "saved": "old"})
	f.write("peeked", "task")
	f.wantReview("modified peeked", "modified saved")
}

func TestALargeFileConflictsByItsTime(t *testing.T) {
	f := setup(t, files{"big": strings.Repeat("a", 5<<20)})
	must(t, f.node("big").Append("task"))
	f.wantReview("modified big")
	f.put(files{"big": strings.Repeat("b", 5<<20)})
	must(t, os.Chtimes(f.path("big"), time.Time{}, time.Now().Add(time.Second)))
	f.wantReview("modified big!")
}

func TestConflictsOfLongNamesGetNamesOfTheirOwn(t *testing.T) {
	f, stem := setup(t, nil), strings.Repeat("n", 250)
	for _, name := range []string{stem + "1", stem + "2"} {
		f.write(name, "task")
		f.put(files{name: "owner"})
	}
	if f.apply(); len(f.real()) != 4 {
		t.Fatalf("the files are %q", f.real())
	}
}

func TestTwoTasksThatChangeOneFileConflict(t *testing.T) {
	f := setup(t, files{"a": "old"})
	f.write("a", "first")
	f.d = f.w.Draft(other)
	f.write("a", "second")
	f.apply()
	f.d = f.w.Draft(task)
	f.apply()
	f.wantReal(files{"a": "second", "a (" + task + ")": "first"})
}

func TestUndoRefusesToLoseLaterEdits(t *testing.T) {
	f := setup(t, files{"a": "old", "b": "old"})
	wantText(t, second(f.w.Undo(task)), "nothing to undo")
	f.write("a", "task")
	f.write("b", "task")
	f.apply()
	f.put(files{"b": "later"})
	wantText(t, second(f.w.Undo(task)), "have changed since: b")
	f.wantReal(files{"a": "task", "b": "later"})
	f.put(files{"b": "task"})
	f.undo()
	f.wantReal(files{"a": "old", "b": "old"})
	wantText(t, second(f.w.Undo(task)), "already been undone")
}

func TestUndoWorksAroundWhatTheOwnerAddedOrPutBack(t *testing.T) {
	f := setup(t, files{"a": "old", "b": "old"})
	for _, name := range []string{"a", "b", "dir/c", "dir/d"} {
		f.write(name, "task")
	}
	f.apply()
	f.put(files{"a": "old", "dir/mine": "owner"})
	must(t, os.Remove(f.path("dir/c")))
	f.undo()
	f.wantReal(files{"a": "old", "b": "old", "dir/": "", "dir/mine": "owner"})
}

func TestTasksAreUndoneLatestFirstWithTheirTimes(t *testing.T) {
	f, then := setup(t, files{"a": "old"}), time.Unix(1e9, 0)
	must(t, os.Chtimes(f.path("a"), then, then))
	for _, name := range []string{other, task} {
		f.d = f.w.Draft(name)
		f.write("a", name)
		f.apply()
		must(t, f.d.Discard())
	}
	f.restart()
	for _, want := range []string{other, "old"} {
		latest, _ := f.w.Latest()
		must(t, second(f.w.Undo(latest)))
		f.wantReal(files{"a": want})
	}
	if info, err := os.Stat(f.path("a")); err != nil || !info.ModTime().Equal(then) {
		t.Fatalf("the file is now %v, %v", info, err)
	}
}

func TestTasksWorkAndApplyAtOnce(t *testing.T) {
	f, want := setup(t, nil), files{"out/": ""}
	f.put(want)
	var group sync.WaitGroup
	for i := range 6 {
		name := fmt.Sprint("out/", i)
		want[name] = name
		group.Go(func() {
			d := f.w.Draft(fmt.Sprintf("task-%09d", i))
			_, err1 := d.WriteFile(name, strings.NewReader(name))
			manifest, err2 := d.Seal()
			if _, err := d.Apply(manifest.ID); err != nil || err1 != nil || err2 != nil {
				t.Error(err1, err2, err)
			}
		})
	}
	group.Wait()
	f.wantReal(want)
}
