package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
)

// ordeal is a home whose owner goes on working while things go wrong. It keeps
// its own account of what was acknowledged, by which the home is judged.
type ordeal struct {
	*phone
	client  *api.Client
	service *site
	random  *rand.Rand
	// moments is told when something is about to be done that is worth cutting short.
	moments chan struct{}
	// troubled says that a task may fail, and cramped that the disk may be full.
	troubled, cramped atomic.Bool

	broker    *exec.Cmd
	listening chan bool

	notes  sync.Mutex
	chores []*chore
	tally  map[string]int
}

func TestKillsAtRandomMomentsLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	o := newOrdeal(t, t.TempDir())
	o.endure(func() {
		for kills := 0; kills < scaled(25, 1000) && o.goesOn(); {
			o.relent()
			o.awaitMoment()
			if o.kill([]string{"broker", "broker", "broker", "broker", "broker", "broker", "agent", "worker", "runner", "containerd"}[o.random.IntN(10)]) {
				kills++
			}
		}
	})
}

func newOrdeal(t *testing.T, dir string) *ordeal {
	seed, _ := strconv.ParseUint(os.Getenv("FACTOTUM_SEED"), 10, 64)
	o := &ordeal{random: rand.New(rand.NewPCG(seed, 7)), moments: make(chan struct{}), tally: map[string]int{}}
	o.service = newSite(t, func(http.ResponseWriter, *http.Request) {
		o.aim()
		time.Sleep(5 * time.Millisecond)
	})
	h := newHomeIn(t, dir, o.model)
	h.killBroker()
	// A copy of the program tells this home's processes from all others.
	h.binary = filepath.Join(config.RealPath(t.TempDir()), "factotum")
	if out, err := exec.Command("cp", binary, h.binary).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	h.env = append(h.env, "TMPDIR="+filepath.Dir(h.binary))
	h.reach(o.service)
	o.phone, o.client = connectPhone(h, "telegram"), daemon.Attach(config.Home(h.dir))
	h.board()
	h.killBroker()
	o.launch()
	t.Cleanup(func() { _, _ = o.broker.Process.Kill(), o.broker.Wait() })
	o.awaitBroker()
	o.pair()
	return o
}

// endure has the owner work through some trouble, and then do each kind of
// chore once more, when none may fail.
func (o *ordeal) endure(trouble func()) {
	var over atomic.Bool
	var desks sync.WaitGroup
	o.troubled.Store(true)
	for n := range 3 {
		d := &desk{ordeal: o, folder: fmt.Sprint("desk", n), random: rand.New(rand.NewPCG(o.random.Uint64(), 0)), hasPhone: n == 0}
		desks.Go(func() { d.workUntil(over.Load) })
	}
	func() {
		defer desks.Wait()
		defer over.Store(true)
		trouble()
		o.awaitBroker()
	}()
	o.awaitQuiet()
	o.troubled.Store(false)
	o.cramped.Store(false)
	calm := &desk{ordeal: o, folder: "calm", hasPhone: true}
	for _, kind := range choreKinds {
		calm.runChore(kind)
	}
	if !o.t.Failed() {
		o.awaitQuiet()
		o.judge()
	}
	o.t.Log(o.tally)
}

// goesOn ends a full ordeal early if the test's time is running out, so that
// what has been done is still judged. Only then does the test fail.
func (o *ordeal) goesOn() bool {
	if deadline, set := o.t.Deadline(); set && scaled(0, 1) == 1 && time.Until(deadline) < 10*time.Minute {
		o.t.Cleanup(func() { o.t.Error("it ended early, for want of time: raise -timeout") })
		return false
	}
	return !o.t.Failed()
}

func (o *ordeal) note(what string) {
	o.notes.Lock()
	defer o.notes.Unlock()
	o.tally[what]++
}

// launch starts `serve`, and does not wait: a start can be cut short too.
func (o *ordeal) launch() {
	o.broker = exec.Command(o.binary, "serve", "--listen", "127.0.0.1:0")
	log, err := os.OpenFile(o.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	o.broker.Env, o.broker.Stderr = o.env, log
	stdout, errPipe := o.broker.StdoutPipe()
	if err := errors.Join(err, errPipe, o.broker.Start(), log.Close()); err != nil {
		o.t.Fatal(err)
	}
	listening := make(chan bool, 1)
	o.listening = listening
	go func() {
		listening <- bufio.NewScanner(stdout).Scan()
		close(listening)
	}()
}

func (o *ordeal) logFile() string { return o.binary + ".log" }

// awaitBroker fails unless the broker starts, or was refused for want of room and then does.
func (o *ordeal) awaitBroker() {
	if started, first := <-o.listening; started || !first {
		return
	}
	_ = o.broker.Wait()
	log := readFile(o.t, o.logFile())
	if log = log[max(0, len(log)-500):]; !o.cramped.Load() || !blamesTheDisk(log) {
		o.t.Fatalf("the broker did not start: %s", log)
	}
	o.note("starts refused")
	time.Sleep(50 * time.Millisecond)
	o.launch()
}

// relent waits for the chores that have taken long. So work gets done on a slow
// machine too, and one that is stuck shows, which the next restart might hide.
func (o *ordeal) relent() {
	for overdue := true; overdue && !o.t.Failed(); {
		o.notes.Lock()
		overdue = slices.ContainsFunc(o.chores, func(c *chore) bool { return !c.ended && time.Since(c.began) > 5*time.Second })
		if o.notes.Unlock(); overdue {
			o.awaitBroker()
			time.Sleep(10 * time.Millisecond)
		}
	}
}

// pause is as likely to last 2 to 20 ms as 80 to 800.
func (o *ordeal) pause() {
	time.Sleep(time.Duration(2 * math.Pow(400, o.random.Float64()) * float64(time.Millisecond)))
}

func (o *ordeal) aim() {
	select {
	case o.moments <- struct{}{}:
	default:
	}
}

// awaitMoment returns at any moment, or just after the owner has acted or the service was reached.
func (o *ordeal) awaitMoment() {
	if o.random.IntN(10) > 0 {
		o.awaitBroker()
	}
	if o.pause(); o.random.IntN(2) == 0 {
		return
	}
	select {
	case <-o.moments:
		time.Sleep(time.Duration(o.random.Float64() * o.random.Float64() * float64(30*time.Millisecond)))
	case <-time.After(time.Second):
	}
}

// kill reports whether there was a process with the role.
func (o *ordeal) kill(role string) bool {
	if role != "broker" {
		victims := descendants(o.broker.Process.Pid, role)
		if len(victims) == 0 || syscall.Kill(victims[o.random.IntN(len(victims))], syscall.SIGKILL) != nil {
			return false
		}
		o.note("kills: " + role)
		return true
	}
	_, _ = o.broker.Process.Kill(), o.broker.Wait()
	o.note("kills: broker")
	if _, err := os.Stat(filepath.Join(o.dir, "state/workspace/swap.journal")); err == nil {
		o.note("kills amid an apply or undo")
	}
	o.launch()
	return true
}

// descendants returns the processes below one whose program or first argument is role.
func descendants(parent int, role string) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			if words := strings.Split(proc(pid, "cmdline")+"\x00", "\x00"); words[0] == role || words[1] == role {
				pids = append(pids, pid)
			}
			pids = append(pids, descendants(pid, role)...)
		}
	}
	return pids
}
