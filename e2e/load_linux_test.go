package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/examples/scripted"
)

// overAPI has a command start the broker, since a client that did would start this test's own program.
func (h *home) overAPI() *api.Client {
	h.pending()
	return daemon.Attach(config.Home(h.dir))
}

// outcomeOf returns a task as its events leave it, and what its code printed.
func outcomeOf(events api.Events) (task api.Task, printed string, err error) {
	for e, err := range events {
		switch {
		case err != nil:
			return task, printed, err
		case e.Task != nil:
			task = *e.Task
		case e.Output != nil:
			printed += string(e.Output.Data)
		}
	}
	return task, printed, nil
}

// footprint is what some processes hold. Memory is their PSS, and Own the part that is no file's.
type footprint struct{ Processes, MemoryKiB, OwnKiB, Descriptors int }

func footprintOf(pids ...int) (f footprint) {
	for _, pid := range pids {
		for line := range strings.Lines(proc(pid, "smaps_rollup")) {
			var all, own int
			_, _ = fmt.Sscanf(line, "Pss: %d", &all)
			_, _ = fmt.Sscanf(line, "Pss_Anon: %d", &own)
			f.MemoryKiB, f.OwnKiB = f.MemoryKiB+all, f.OwnKiB+own
		}
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
		f.Processes, f.Descriptors = f.Processes+1, f.Descriptors+len(open)
	}
	return f
}

func (h *home) journalKiB() int64 {
	info, err := os.Stat(filepath.Join(h.dir, "state", "journal.db"))
	if err != nil {
		h.t.Fatal(err)
	}
	return info.Size() >> 10
}

func TestLoadOfManyTasksAtOnce(t *testing.T) {
	t.Parallel()
	count := scaled(8, 50)
	// No task gets its last reply until all are waiting for theirs.
	var waiting atomic.Int32
	together := newGate(t)
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		_, name, _ := strings.Cut(r.Said("user")[0], "Make ")
		name = strings.Fields(name)[0]
		if len(r.Said("assistant")) == 3 && int(waiting.Add(1)) == count {
			together.pass()
		} else if len(r.Said("assistant")) == 3 {
			<-together.opened
		}
		return scripted.Steps(
			write(name+"/a", name),
			python(fmt.Sprintf("open('%[1]s/b', 'w').write(open('%[1]s/a').read() + str(sum(range(1000))))", name)),
			sh(fmt.Sprintf("cat %[1]s/a %[1]s/b > %[1]s/c", name)),
			say("Made."),
		)(r)
	})
	t.Cleanup(together.open)
	client, began := h.overAPI(), time.Now()
	var tasks sync.WaitGroup
	for n := range count {
		tasks.Go(func() {
			task, _, err := outcomeOf(client.Send(t.Context(), api.Message{Text: fmt.Sprint("Make t", n), Mode: api.FullAccess}))
			if err != nil || task.Status != api.Done || len(task.Applied) != 4 {
				t.Errorf("%+v, %v", task, err)
				together.reach()
			}
		})
	}
	together.await(t)
	broker := h.brokerPID()
	t.Logf("with all running: broker %+v, agents %+v, workers %+v, containers' helpers %+v, shims %+v", footprintOf(broker),
		footprintOf(descendants(broker, "agent")...), footprintOf(descendants(broker, "worker")...),
		footprintOf(descendants(broker, "helper")...), footprintOf(descendants(broker, "-namespace")...))
	together.open()
	tasks.Wait()
	t.Logf("%d tasks took %v", count, time.Since(began))
	for n := range count {
		h.holds(fmt.Sprintf("t%d/c", n), fmt.Sprintf("t%dt%[1]d499500", n))
	}
	h.do("audit", "verify").exits(0)
	h.losesItsScratch()
	eventually(t, "no agent is left", func() bool { return len(descendants(broker, "agent")) == 0 })
}

func TestLoadOfSandboxRunsLeavesMemoryAndDescriptorsFlat(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("word", "read")
	client, runs := h.overAPI(), scaled(400, 100_000)
	programs := []api.Exec{
		{Language: api.Python, Code: "open('/tmp/note', 'w').write('x'); print(%d, open('word').read())"},
		{Language: api.JavaScript, Code: "console.log(%d, 'read')"},
		{Language: api.Python, Code: "tools.list_files(pattern='*'); print(%d, 'read'); raise SystemExit(3)"},
		{Language: api.JavaScript, Code: "console.log(%d, 'read'); await tools.read_file({path: 'word'})"},
	}
	var broker, workers []footprint
	var count atomic.Int32
	for tenth, began := 1, time.Now(); tenth <= 10 && !t.Failed(); tenth++ {
		var clients sync.WaitGroup
		for _, program := range programs {
			clients.Go(func() {
				for range runs / 10 / len(programs) {
					n, run := count.Add(1), program
					run.Code = fmt.Sprintf(program.Code, n)
					if task, printed, err := outcomeOf(client.Exec(t.Context(), run)); err != nil || printed != fmt.Sprintln(n, "read") {
						t.Errorf("run %d printed %q: %+v, %v", n, printed, task, err)
						return
					}
				}
			})
		}
		clients.Wait()
		pid := h.brokerPID()
		broker, workers = append(broker, footprintOf(pid)), append(workers, footprintOf(descendants(pid, "worker")...))
		t.Logf("%d runs, %.1f s: broker %+v, workers %+v, journal %d KiB", count.Load(), time.Since(began).Seconds(), broker[tenth-1], workers[tenth-1], h.journalKiB())
	}
	for _, samples := range [][]footprint{broker, workers} {
		// The slack is for the collector's rhythm, and for connections that are kept a while.
		early, last := samples[len(samples)/5], samples[len(samples)-1]
		if last.OwnKiB/last.Processes > early.OwnKiB/early.Processes+24<<10 || last.Descriptors/last.Processes > early.Descriptors/early.Processes+20 {
			t.Errorf("%+v grew to %+v", early, last)
		}
	}
}
