package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

// Factotum gets a network namespace with no route at all, where the kernel counts each attempt to send.
func TestNothingIsSentOrLookedUpBeforeTheVerdictAndANameForLoopbackIsRefused(t *testing.T) {
	t.Parallel()
	h, etc := newHome(t, nil), t.TempDir()
	h.python("pass").exits(0) // the runtimes are installed
	h.killBroker()
	writeFile(t, etc+"/resolv.conf", "nameserver 127.0.0.1\n")
	writeFile(t, etc+"/hosts", "127.0.0.1 inward.invalid\n")
	cmd := h.command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `
mount --bind "$1/resolv.conf" /etc/resolv.conf && mount --bind "$1/hosts" /etc/hosts || exit
sent() { awk '/^Ip:/ { if (!at) for (i = 1; i <= NF; i++) { if ($i == "OutNoRoutes") at = i } else print $at ? "something" : "nothing" }' /proc/net/snmp; }
allow() { "$0" approvals allow "$("$0" approvals list --json | grep -o 'ask-[0-9a-z]*' | head -1)"; }
"$0" exec -c 'tools.web_fetch(url="http://inward.invalid/")'; allow
"$0" exec -c 'tools.web_fetch(url="http://data.outward.invalid/")'; echo "asked: $?, and sent $(sent)"
allow; echo "approved, and sent $(sent)"
"$0" stop`, binary, etc}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Unshareflags: syscall.CLONE_NEWNS, Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	contains(t, string(out), "inward.invalid:80 leads to a loopback address", "asked: 3, and sent nothing", "approved, and sent something")
}

func TestASendThatCannotBeRecordedIsNotPerformed(t *testing.T) {
	t.Parallel()
	held := newGate(t)
	s := newSite(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/wait" {
			held.pass()
		}
	})
	h := newHome(t, nil)
	h.reach(s)
	send := func(path string) string {
		return fmt.Sprintf("tools.http_request(url=%q, method='POST')\n", s.URL+path)
	}
	h.python(send("/first")).exits(3)
	contains(t, h.request().Summary, "/first")
	h.allow("--scope", "always").ends(api.Done)

	running := h.start("", "exec", "-c", "try: "+send("/wait")+"except Exception: pass\ntry: "+send("/unrecorded")+"except Exception as e: print('it failed:', e)")
	held.await(t)
	// From here on the broker can write to no file.
	if err := unix.Prlimit(h.brokerPID(), unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil); err != nil {
		t.Fatal(err)
	}
	held.open()
	running().says("file too large")
	h.killBroker()
	s.got(t, "POST /first", "POST /wait")
	h.do("audit", "list").says("POST " + s.URL + "/wait")
	h.do("audit", "verify").exits(0)
}

func TestADangerousCommandIsRememberedOnlyExactly(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.sh("rm -rf old").exits(3)
	contains(t, h.request().Remembers[api.Always].Text, "exactly")
	h.allow("--scope", "always").ends(api.Done)
	h.sh("rm -rf old").exits(0)
	h.sh("rm -rf old new").exits(3)
}

// listeners returns the local addresses of a process's listening TCP sockets, as the kernel spells them.
func listeners(pid int) (addresses []string) {
	fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for i, fd := range fds {
		fds[i], _ = os.Readlink(fd)
	}
	for line := range strings.Lines(proc(pid, "net/tcp") + proc(pid, "net/tcp6")) {
		if f := strings.Fields(line); f[3] == "0A" && slices.Contains(fds, "socket:["+f[9]+"]") {
			addresses = append(addresses, f[1])
		}
	}
	return addresses
}

func TestServeKeepsToLoopbackWantsItsTokenAndIdlesWithoutCPUOrModel(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	h.set("Schedule", args{"QuietHours": "off", "Distillation": "off", "DayPlan": "off", "WeekPlan": "off", "MonthPlan": "off"})
	h.do("serve", "--listen", ":0").exits(2).says("loopback only")
	h.do("serve", "--listen", "127.0.0.1:0", "--apps-listen", ":0").exits(2).says("loopback only")
	console := serveConsole(h, "127.0.0.1:0")
	pid := h.brokerPID()
	if all := listeners(pid); len(all) != 2 || slices.ContainsFunc(all, func(a string) bool { return !strings.HasPrefix(a, "0100007F:") }) {
		t.Errorf("the console and the apps listen at %q", all)
	}
	for _, path := range []string{"/api/requests", "/api/tasks", "/api/grants"} {
		resp, err := http.Get("http://" + console.Host + path)
		if err != nil {
			t.Fatal(err)
		}
		if resp.Body.Close(); resp.StatusCode != http.StatusUnauthorized {
			t.Errorf("%s with no token: %s", path, resp.Status)
		}
	}

	h.do("schedule", "run", "heartbeat").exits(0)
	ticks := func() []string { return strings.Fields(proc(pid, "stat"))[13:15] }
	eventually(t, "it uses no CPU for two seconds", func() bool {
		before := ticks()
		time.Sleep(2 * time.Second)
		return slices.Equal(before, ticks())
	})
	if h.noticed(); len(h.asked()) > 0 {
		t.Error("the heartbeat called the model")
	}
}
