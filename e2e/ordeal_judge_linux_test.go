package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

// awaitQuiet returns once all jobs have run and all replies are sent.
func (o *ordeal) awaitQuiet() {
	ctx := o.t.Context()
	eventually(o.t, "all work has ended", func() bool {
		o.awaitBroker()
		schedule, errSchedule := o.client.Schedule(ctx)
		tasks, errTasks := o.client.Tasks(ctx, 100)
		return o.t.Failed() || errSchedule == nil && errTasks == nil &&
			!slices.ContainsFunc(schedule.Jobs, func(j api.Scheduled) bool { return j.Kind == api.OneOffJob }) &&
			!slices.ContainsFunc(tasks, func(t api.Task) bool { return t.Status.Active() }) && o.standing().Unsent == 0
	})
}

// judge holds the home against the owner's account, and then stops it and looks for leftovers.
func (o *ordeal) judge() {
	tasks, err := o.client.Tasks(o.t.Context(), 0)
	if err != nil {
		o.t.Fatal(err)
	}
	titles := map[string]int{}
	for _, task := range tasks {
		titles[task.Title]++
	}
	rows, facts, chat := o.rows("board", "list"), o.agentFile("MEMORY.md"), o.transcript()
	audit := o.do("audit", "list", "--json", "--verdict", "allow").exits(0).stdout
	for _, c := range o.chores {
		uploaded := o.read("uploads/" + c.name)
		if uploaded != missing && len(uploaded) != uploadSize {
			o.fault(c, "the file has %d bytes", len(uploaded))
		}
		effects := map[string]int{
			"row": strings.Count(rows, c.name), "fact": strings.Count(facts, c.name), "job": titles[c.name], "upload": len(uploaded) / uploadSize,
		}
		if times := effects[c.kind]; times > 1 || times == 0 && c.acknowledged {
			o.fault(c, "it took effect %d times", times)
		}
		// A reply whose fate is unknown goes again, and says so.
		if reply := "--- Finished " + c.name; c.kind == "text" && (titles[c.text()] > 1 || strings.Count(chat, reply) > 1) {
			o.fault(c, "it made %d tasks, and %d replies with no mark", titles[c.text()], strings.Count(chat, reply))
		}
		for text, id := range c.messages {
			if titles[text] != 1 {
				o.fault(c, "%q began %d tasks", text, titles[text])
			}
			o.judgeTask(c, id, text, audit)
		}
	}
	o.tally["replies marked as repeats"], o.tally["sends"] = strings.Count(chat, "Sent again"), len(o.service.seen())
	o.do("audit", "verify").exits(0)
	o.judgeLeftovers()
}

func (o *ordeal) judgeTask(c *chore, id, text, audit string) {
	task, err := o.client.Task(o.t.Context(), id)
	if err != nil {
		o.fault(c, "%v", err)
		return
	}
	count := func(fits func(api.Step) bool) int {
		return len(slices.DeleteFunc(slices.Clone(task.Steps), func(s api.Step) bool { return !fits(s) }))
	}
	if times := count(func(s api.Step) bool { return s.Message != nil && s.Message.Text == text }); times != 1 || task.Undone != c.undone {
		o.fault(c, "it has its message %d times, and undone is %v", times, task.Undone)
	}
	for request, allowed := range c.answers {
		if a := answerTo(request, task); a == nil || a.Allow != allowed {
			o.fault(c, "the answer to %s is %+v", request, a)
		}
	}
	if c.kind != "send" {
		return
	}
	for _, step := range task.Steps {
		// A full disk can end the task first, and then the call is closed with no summary.
		if r := step.Request; r != nil && r.Call != nil && c.answers[r.ID] && count(func(s api.Step) bool {
			return s.Result != nil && s.Result.Call == r.Call.ID && (s.Result.Summary == r.Summary || blamesTheDisk(strings.Join(task.Failures, "")))
		}) != 1 {
			o.fault(c, "nothing came of the acknowledged approval of %s", r.Summary)
		}
	}
	for _, path := range []string{"/" + c.name, "/" + c.name + "/script"} {
		address := o.service.URL + path
		sent := len(slices.DeleteFunc(o.service.seen(), func(hit string) bool { return hit != "POST "+path }))
		started := count(func(s api.Step) bool { return s.Started != nil && strings.HasSuffix(s.Started.Summary, address) })
		succeeded := count(func(s api.Step) bool {
			return s.Result != nil && s.Result.Outcome == api.Succeeded && strings.HasSuffix(s.Result.Summary, address)
		})
		approved, audited := slices.Contains(c.approved, path), strings.Contains(audit, address+`"`)
		if sent > 1 || sent < succeeded || sent > started || sent == 1 && (!approved || !audited) {
			o.fault(c, "%s was sent %d times; approved %v, audited %v, started %d, succeeded %d", path, sent, approved, audited, started, succeeded)
		}
	}
}

// leftover matches the paths in a home that must not outlast the work that made them.
var leftover = regexp.MustCompile(`/\.[^/]*\d{6}$|/\.factotum-swap|/swap\.journal|/drafts/.|/applied/pending|\.undone/old|/workspace/tmp/.|/adding-|/\.upload|partial|staging`)

func (o *ordeal) judgeLeftovers() {
	_ = o.broker.Process.Signal(syscall.SIGTERM)
	if err := o.broker.Wait(); err != nil {
		o.t.Errorf("serve ended with %v", err)
	}
	var left []string
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if left = o.traces(o.binary); len(left) == 0 {
			break
		}
	}
	_ = filepath.WalkDir(o.dir, func(name string, _ fs.DirEntry, err error) error {
		if leftover.MatchString(strings.TrimPrefix(name, o.dir)) {
			left = append(left, name)
		}
		return err
	})
	temporary, _ := filepath.Glob(filepath.Dir(o.binary) + "/*")
	left = append(left, slices.DeleteFunc(temporary, func(name string) bool { return name == o.binary || name == o.logFile() })...)
	if len(left) > 0 {
		o.t.Errorf("%d things are left behind:\n%.3000s", len(left), strings.Join(left, "\n"))
	}
	if log := readFile(o.t, o.logFile()); strings.Contains(log, "panic") || strings.Contains(log, "DATA RACE") || strings.Contains(log, "fatal error") {
		o.t.Errorf("serve said:\n%s", log)
	}
}

// traces lists the home's cgroups and mounts, and the processes of a program.
// A private containerd and its containers cannot outlast their runner.
func (h *home) traces(program string) (left []string) {
	for _, hierarchy := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/*"} {
		cgroups, _ := filepath.Glob(fmt.Sprintf("%s/factotum/%.6x-*", hierarchy, sha256.Sum256([]byte(h.path("")))))
		left = append(left, cgroups...)
	}
	for line := range strings.Lines(proc(os.Getpid(), "mountinfo")) {
		if strings.Contains(line, h.dir) {
			left = append(left, line)
		}
	}
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		if exe, _ := os.Readlink(dir + "/exe"); exe == program {
			line, _ := os.ReadFile(dir + "/cmdline")
			left = append(left, fmt.Sprintf("%s %q", dir, line))
		}
	}
	return left
}
