package workspace

import (
	"maps"
	"os"
	"syscall"
	"testing"
)

// busy has a draft with every kind of change.
func busy(t *testing.T) *fixture {
	f := setup(t, files{"edit": "1", "gone/deep/x": "2", "toFolder": "3", "toFile/y": "4", "link": "-> edit", "mode/": ""})
	f.write("edit", "new")
	f.write("made/z", "5")
	must(t, f.d.RemoveAll("gone"))
	must(t, f.d.Remove("toFolder"))
	must(t, f.d.Rename("toFile", "toFolder"))
	must(t, f.d.Rename("link", "toFile"))
	must(t, f.d.Chmod("mode", 0o700))
	return f
}

type crash struct{}

// crashAt runs do until its nth step, and reports whether it got that far.
// Nothing in the package cleans up in a defer, so a panic leaves what a kill would.
func (f *fixture) crashAt(n int, do func() error) (crashed bool) {
	f.w.swapper.Checkpoint = func() error {
		if n--; n < 0 {
			panic(crash{})
		}
		return nil
	}
	defer func() {
		f.w.swapper.Checkpoint = nil
		if p := recover(); p != nil {
			if _, crashed = p.(crash); !crashed {
				panic(p)
			}
		}
	}()
	must(f.t, do())
	return false
}

// eachStep interrupts one workspace ever later, until the change takes effect,
// and then goes on with fresh ones.
func eachStep(t *testing.T, undo bool, interrupt func(f *fixture, step int, do func() error) bool) {
	t.Parallel()
	var f *fixture
	var before, after files
	outcomes := map[bool]int{}
	for step := 0; ; step++ {
		if f == nil {
			f = busy(t)
			before, after = f.real(), snapshot(t, f.d, true)
			if undo {
				f.apply()
				before, after = after, before
			}
		}
		do := func() error { return second(f.w.Undo(task)) }
		if !undo {
			id := f.seal().ID
			do = func() error { return second(f.d.Apply(id)) }
		}
		interrupted := interrupt(f, step, do)
		f.restart()
		_, stands := f.w.Latest()
		done := stands != undo
		outcomes[done]++
		if want := map[bool]files{false: before, true: after}[done]; !maps.Equal(f.real(), want) {
			t.Fatalf("after step %d, done is %t, but the files are\n%q, want\n%q", step, done, f.real(), want)
		}
		if done && !undo {
			f.undo()
			same(t, f.real(), before)
		}
		if done {
			f = nil
		}
		if !interrupted {
			break
		}
	}
	if outcomes[false] < 20 || outcomes[true] < 2 {
		t.Fatalf("too few steps were tried: %v", outcomes)
	}
}

func crashTwice(f *fixture, step int, do func() error) bool {
	crashed := f.crashAt(step, do)
	f.crashAt(step*7%45, f.w.swapper.Recover) // the recovery is cut short too
	return crashed
}

func failOnce(f *fixture, step int, do func() error) bool {
	f.w.swapper.Checkpoint = func() error {
		if step--; step == -1 {
			return syscall.ENOSPC
		}
		return nil
	}
	before := f.real()
	if err := do(); err != nil {
		wantError(f.t, err, syscall.ENOSPC)
		same(f.t, f.real(), before) // with no restart
	}
	return step < 0
}

func TestACrashInApplyIsAllOrNothing(t *testing.T)    { eachStep(t, false, crashTwice) }
func TestACrashInUndoIsAllOrNothing(t *testing.T)     { eachStep(t, true, crashTwice) }
func TestAFullDiskInApplyIsAllOrNothing(t *testing.T) { eachStep(t, false, failOnce) }
func TestAFullDiskInUndoIsAllOrNothing(t *testing.T)  { eachStep(t, true, failOnce) }

func TestRecoveryKeepsWhatTheOwnerWroteAfterTheCrash(t *testing.T) {
	f := setup(t, files{"a.txt": "old", "b": "old"})
	f.write("a.txt", "task")
	f.write("b", "task")
	id := f.seal().ID
	for step := 0; ; step++ {
		f.crashAt(step, func() error { return second(f.d.Apply(id)) })
		if data, _ := os.ReadFile(f.path("a.txt")); string(data) == "task" {
			break
		}
		f.restart()
	}
	f.put(files{"a.txt": "owner"})
	f.restart()
	f.wantReal(files{"a.txt": "owner", "a (recovered).txt": "old", "b": "old"})
}

func TestADraftSurvivesARestartAndATornLog(t *testing.T) {
	const odd = "line\nbreak \"\xff"
	f := setup(t, files{"seen": "1", odd: "2", "keep": "3"})
	must(t, second(f.read("seen")))
	must(t, f.d.Remove(odd))
	f.write("new", "4")
	log, err := os.OpenFile(f.d.logFile(), os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	must(t, second(log.WriteString("\n\"keep\" true 644 1 \"4e07")))
	must(t, log.Close())
	id := f.seal().ID

	f.restart()
	if f.seal().ID != id {
		t.Fatal("the review changed")
	}
	f.put(files{"seen": "owner"})
	f.write("seen", "task")
	f.wantReview("deleted "+odd, "added new", "modified seen!")
}

func TestAnUnknownFormatIsRefused(t *testing.T) {
	f := setup(t, nil)
	must(t, os.WriteFile(f.state+"/drafts.format", []byte("2\n"), 0o600))
	wantText(t, second(Open(f.options())), `have format "2"`)
}

func TestDiscardAndSweepLeaveNothingBehind(t *testing.T) {
	const reader, kept = "task-000000003", "task-000000004"
	f := setup(t, files{"a": "1", "tmp/mine": "2"})
	for _, name := range []string{task, other, kept} {
		f.d = f.w.Draft(name)
		f.write("a", name)
		f.write(f.d.Scratch()+"/x", name)
	}
	must(t, second(drain(f.w.Draft(reader).OpenFile("a", os.O_RDONLY, 0))))
	must(t, f.w.Draft(task).Discard())
	f.restart()
	f.wantReview()
	must(t, f.w.Sweep(func(name string) bool { return name == kept }))
	f.wantReal(files{"a": "1", "tmp/": "", "tmp/mine": "2", "tmp/" + kept + "/": "", "tmp/" + kept + "/x": kept})
	if left, _ := os.ReadDir(f.w.draftsDir()); len(left) != 1 || left[0].Name() != kept {
		t.Fatalf("the drafts left are %v", left)
	}
}
