package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func proc(pid int, file string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	return string(data)
}

// children returns the broker's child processes that have a role.
func (h *home) children(role string) (pids []int) {
	parent := fmt.Sprintf("\nPPid:\t%d\n", h.brokerPID())
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range all {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if strings.Contains(proc(pid, "status"), parent) && strings.Contains(proc(pid, "cmdline"), "\x00"+role+"\x00") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestTheAgentAndWorkersAreConfinedAndDieWithTheBroker(t *testing.T) {
	t.Parallel()
	thinking := newGate(t)
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		if len(r.Said("tool")) > 0 {
			thinking.pass()
		}
		return scripted.Steps(python("print(1)"), say("Done."))(r)
	})
	running := h.start("", "run", "--json", "Hello")
	thinking.await(t)
	agents, workers := h.children("agent"), h.children("worker")
	if len(agents) != 1 || len(workers) == 0 {
		t.Fatalf("agents %v, workers %v", agents, workers)
	}
	for _, pid := range append(agents, workers...) {
		contains(t, proc(pid, "status"), "Seccomp:\t2", "NoNewPrivs:\t1")
		if env := proc(pid, "environ"); env != "" {
			t.Errorf("process %d has the environment %q", pid, env)
		}
		keyless(t, "a command line", []byte(proc(pid, "cmdline")), plantedKey)
		fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		for _, fd := range fds {
			if target, _ := os.Readlink(fd); strings.HasPrefix(target, h.dir) {
				t.Errorf("process %d holds %s", pid, target)
			}
		}
	}
	h.killBroker()
	for _, pid := range append(agents, workers...) {
		eventually(t, "the child is gone", func() bool { return proc(pid, "cmdline") == "" })
	}
	thinking.open()
	running().ends(api.Done)
}

func TestKillingTheAgentLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	thinking, sending := newGate(t), newGate(t)
	s := newSite(t, func(http.ResponseWriter, *http.Request) { sending.pass() })
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		thinking.pass()
		return scripted.Steps(post(s.URL, "once"), say("Sent."))(r)
	})
	h.reach(s)
	killAgent := func() {
		t.Helper()
		var agents []int
		eventually(t, "there is an agent", func() bool { agents = h.children("agent"); return len(agents) == 1 })
		if err := syscall.Kill(agents[0], syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		eventually(t, "it is gone", func() bool { return proc(agents[0], "status") == "" })
	}
	running := h.start("", "run", "--json", "Send it")
	thinking.await(t)
	killAgent()
	thinking.open()
	running().ends(api.Waiting)
	request := h.request()
	killAgent()
	allowing := h.start("", "approvals", "allow", "--json", request.ID)
	sending.await(t)
	killAgent()
	sending.open()
	allowing().ends(api.Done)
	s.got(t, "POST /")
}

// A small tmpfs is the full disk. Mounting one takes a user namespace, which
// the broker and the commands then share.
func TestAFullDiskEndsTheRunAndLosesNothing(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.python("pass").exits(0) // the runtimes are installed
	h.killBroker()
	cmd := h.command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `
mount -t tmpfs -o size=8m,mode=700 tmpfs "$FACTOTUM_HOME" || exit
"$0" exec -c 'open("kept.txt", "w").write("kept")' 2>/dev/null
"$0" exec -c '
with open("/tmp/flood", "wb") as f:
    while True: f.write(bytes(65536))'
echo "flood: $?"
"$0" exec -c 'print("still", "working")'
"$0" approvals allow "$("$0" approvals list --json | grep -o 'ask-[0-9a-z]*' | head -1)"
cat "$FACTOTUM_HOME/agent_file_system/workspace/kept.txt"; echo " applied"
"$0" audit verify && "$0" stop`, binary}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Unshareflags: syscall.CLONE_NEWNS, Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	contains(t, string(out), "flood: 1", "disk", "still working", "kept applied")
}
