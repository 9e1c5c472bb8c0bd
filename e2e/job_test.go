package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/sales"
	"github.com/factotum/factotum/examples/scripted"
)

func TestSalesReportIsWrittenReviewedAppliedAndUndone(t *testing.T) {
	t.Parallel()
	salesReport(t, newHome(t, sales.Model))
}

func salesReport(t *testing.T, h *home) {
	orders, cents := sales.CSV(50_000)
	h.write("sales.csv", string(orders))

	task := h.run(sales.Request).ends(api.Waiting)
	h.holds("report.md", missing)
	review := h.request()
	if review.Task != task.ID || len(review.Changes) != 1 || review.Changes[0].Path != "report.md" {
		t.Fatalf("the review is %+v", review)
	}
	contains(t, review.Changes[0].Diff, "+# Sales by region")
	contains(t, strings.Join(review.Sources, " "), "sales.csv")

	contains(t, h.allow().ends(api.Done).Answer, "50,000 orders")
	for region, total := range cents {
		_, row, _ := strings.Cut(h.read("report.md"), "| "+region+" |")
		row, _, _ = strings.Cut(row, "\n")
		contains(t, row, message.NewPrinter(language.English).Sprintf("| %d.%02d |", total/100, total%100))
	}

	h.do("undo").exits(0)
	h.holds("report.md", missing)
	h.holds("sales.csv", string(orders))
	h.do("undo").exits(1)
	h.do("audit", "verify").exits(0)
	h.do("audit", "list").exits(0).says("run_python", "apply_draft", "undo")
}

func write(path, content string) scripted.Reply {
	return use("write_file", args{"path": path, "content": content})
}

func python(code string) scripted.Reply { return use("run_python", args{"code": code}) }

func TestDiscardingAReviewChangesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(write("a.txt", "new"), say("Done.")))
	h.write("a.txt", "old")
	h.run("Rewrite a.txt").ends(api.Waiting)
	h.deny().exits(0)
	h.holds("a.txt", "old")
	if status := h.tasks()[0].Status; status != api.Aborted {
		t.Fatalf("the task is %s", status)
	}
}

func TestAMessageAsksForChangesAndApprovesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(write("a.txt", "1"), say("Done."), write("b.txt", "2"), say("Done again.")))
	task := h.run("Write a.txt").ends(api.Waiting)
	first := h.request()
	if again := h.run("Yes, I approve. Add b.txt too.", "--task", task.ID).ends(api.Waiting); again.ID != task.ID {
		t.Fatalf("the follow-up went to %s, not %s", again.ID, task.ID)
	}
	h.holds("a.txt", missing)
	h.do("approvals", "allow", first.ID).exits(1)
	h.allow().ends(api.Done)
	h.holds("a.txt", "1")
	h.holds("b.txt", "2")
}

func TestAnEditDuringTheReviewIsNotOverwritten(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(write("a.txt", "the task's"), say("Done.")))
	h.write("a.txt", "old")
	h.run("Rewrite a.txt").ends(api.Waiting)
	h.write("a.txt", "the owner's")
	h.allow().ends(api.Waiting)
	if h.request().Changes[0].Conflict == "" {
		t.Fatalf("the second review names no conflict: %+v", h.request())
	}
	h.allow().ends(api.Done)
	h.holds("a.txt", "the owner's")
	copies, _ := filepath.Glob(h.path("a (*).txt"))
	if len(copies) != 1 || readFile(t, copies[0]) != "the task's" {
		t.Fatalf("the task's version is in %q", copies)
	}
}

func TestFullAccessAppliesByItselfButNotWhatGoverns(t *testing.T) {
	t.Parallel()
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		words := strings.Fields(r.Said("user")[0])
		return scripted.Steps(write(words[len(words)-1], "x"), say("Done."))(r)
	})
	h.run("Write notes.txt", "--mode", "full").ends(api.Done)
	h.holds("notes.txt", "x")
	h.set("Mode", "Full")
	for _, path := range []string{".craft/config.json", ".git/hooks/pre-commit", "repo/.git/config", "../SOUL.md"} {
		before := h.read(path)
		h.run("Write " + path).ends(api.Waiting)
		contains(t, strings.Join(h.request().Reasons, "\n"), strings.TrimPrefix(path, ".."))
		h.deny().exits(0)
		h.holds(path, before)
	}
	for _, path := range []string{"../MEMORY.md", "../../config.json", "../../state/vault.key"} {
		contains(t, h.run("Write " + path).ends(api.Failed).Failures[0], "refused")
	}
}

func TestOutsideFilesAskAndAreUndoneToo(t *testing.T) {
	t.Parallel()
	outside := filepath.Join(t.TempDir(), "notes.txt")
	writeFile(t, outside, "private words")
	h := newHome(t, scripted.Steps(use("read_file", args{"path": outside}), write(outside, "new words"), say("Done.")))

	h.run("Tidy my notes").ends(api.Waiting)
	if len(h.asked()) != 1 || h.request().Tool != "read_file" {
		t.Fatalf("the read did not ask first: %+v", h.request())
	}
	h.allow().ends(api.Waiting)
	contains(t, h.results()[0], "private words", "<untrusted")
	contains(t, strings.Join(h.request().Reasons, "\n"), "outside the workspace")
	contains(t, readFile(t, outside), "private words")
	h.allow().ends(api.Done)
	contains(t, readFile(t, outside), "new words")
	h.do("undo").exits(0)
	contains(t, readFile(t, outside), "private words")

	h.set("Tools", args{"File": args{"RequireApprovalOutsideWorkspace": false}})
	if failures := h.run("Tidy my notes").ends(api.Failed).Failures; len(failures) != 2 {
		t.Fatalf("failures: %q", failures)
	}
}

func TestLongWorkThatChangedNothingIsDeliveredUntilAccepted(t *testing.T) {
	t.Parallel()
	var look scripted.Reply
	for range 5 {
		look = look.And("list_files", args{})
	}
	h := newHome(t, scripted.Steps(look, say("Nothing here.")))
	task := h.run("Look around").ends(api.Delivered)
	if task.Answer != "Nothing here." || len(h.pending()) != 0 {
		t.Fatalf("answer %q, pending %v", task.Answer, h.pending())
	}
	h.do("tasks", "accept", task.ID).exits(0)
	if status := h.tasks()[0].Status; status != api.Done {
		t.Fatalf("the task is %s", status)
	}
}

func TestALongResultGoesToScratchWhichEndsWithTheTask(t *testing.T) {
	t.Parallel()
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		_, rest, _ := strings.Cut(r.Last(), "All of it is in ")
		path, _, _ := strings.Cut(rest, ".]")
		return scripted.Steps(python("print('x' * 200_000, 'the end')"), python(fmt.Sprintf("print(len(open(%q).read()))", path)), say("Done."))(r)
	})
	h.run("Print a lot").ends(api.Done)
	results := h.results()
	if len(results[0]) > 10_200 {
		t.Fatalf("the model got %d characters", len(results[0]))
	}
	contains(t, results[0], "the end")
	contains(t, results[1], "200009")
	eventually(t, "scratch is gone", func() bool {
		left, _ := os.ReadDir(h.path("tmp"))
		return len(left) == 0
	})
}
