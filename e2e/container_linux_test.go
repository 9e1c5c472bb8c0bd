package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/examples/scripted"
	"github.com/factotum/factotum/images"
)

// taskImage builds the task image before any test's clock runs.
var taskImage = sync.OnceValues(func() (string, error) { return imageRoot("") })

func imageRoot(name string) (string, error) {
	cache, err := config.CacheDir()
	if err != nil {
		return "", err
	}
	image, err := images.Store{CacheDir: cache, Progress: func(text string) { fmt.Println(text) }}.Prepare(context.Background(), name)
	return images.Root(cache, image.ID), err
}

func init() {
	prepare = func() error {
		if _, err := taskImage(); err != nil {
			return err
		}
		_, err := imageRoot(images.Browser)
		return err
	}
}

func (h *home) sh(script string) outcome { return h.do("exec", "--lang", "shell", "-c", script) }

func (h *home) shJSON(script string) outcome {
	return h.do("exec", "--json", "--lang", "shell", "-c", script)
}

func sh(script string) scripted.Reply { return use("run_shell", args{"command": script}) }

// running returns the processes of this machine whose command line has a text.
func running(text string) (pids []int) {
	all, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range all {
		var pid int
		if line, _ := os.ReadFile(name); strings.Contains(string(line), text) {
			_, _ = fmt.Sscanf(name, "/proc/%d/", &pid)
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestAShellPassesOnItsStreamsArgumentsAndStatus(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	o := h.feed("typed", "exec", "--lang", "shell", "-c", `echo "$(cat) $1 $PWD"; echo oops >&2; exit 7`, "a b").exits(7)
	if o.stdout != "typed a b /workspace\n" || o.stderr != "oops\n" {
		t.Fatalf("stdout %q, stderr %q", o.stdout, o.stderr)
	}
	if o := h.sh("sleep 1000 & head -c 3000000 /dev/zero").exits(0); len(o.stdout) != 3_000_000 {
		t.Fatalf("%d bytes came", len(o.stdout))
	}
	h.sh("echo " + strings.Repeat("x", 125<<10)).exits(1).says("over the limit of 120 KiB")
}

// nothingInside checks what a container has of the machine.
func nothingInside(t *testing.T, h *home) {
	s := newSite(t, nil)
	h.env = append(h.env, "OWNERS_VARIABLE=inherited")
	h.killBroker()
	h.python("open('/tmp/theirs', 'w'); open('drafted', 'w')").exits(3)
	got := h.python(fmt.Sprintf(`
import glob, os, socket, subprocess
def attempt(name, do):
    try:
        do()
        print(name, "WORKED")
    except (OSError, subprocess.CalledProcessError):
        print(name, "failed")
status = dict(line.rstrip("\n").split(":\t", 1) for line in open("/proc/self/status") if ":\t" in line)
print("capabilities", {int(v, 16) for k, v in status.items() if k.startswith("Cap")})
print("confined", os.getuid(), status["NoNewPrivs"], status["Seccomp"], len(open("/proc/self/uid_map").readlines()))
print("interfaces", socket.if_nameindex(), "routes", len(open("/proc/net/route").readlines()[1:]))
print("processes", len(glob.glob("/proc/[0-9]*")), "others", glob.glob("/workspace/**/theirs", recursive=True) + glob.glob("drafted") + glob.glob("/tmp/*"))
print("sockets", subprocess.run("find / -type s -not -path '/proc/*'", shell=True, capture_output=True, text=True).stdout.split())
print(os.environ)
attempt("home", lambda: os.listdir(%q))
attempt("direct", lambda: socket.create_connection(("127.0.0.1", %s)))
attempt("root", lambda: open("/usr/bin/planted", "w"))
attempt("device", lambda: os.chmod("/dev/null", os.stat("/dev/null").st_mode))
attempt("helper", lambda: open("/proc/1/environ").read())
attempt("namespace", lambda: subprocess.run(["unshare", "--user", "true"], check=True))
`, h.dir, s.URL[strings.LastIndex(s.URL, ":")+1:])).exits(0).stdout
	contains(t, got, "capabilities {0}\n", "confined 1000 1 2 2\n", "interfaces [(1, 'lo')] routes 0\n", "processes 2 others []\n", "sockets []\n", "namespace failed")
	for _, leak := range []string{"WORKED", "inherited", "FACTOTUM", plantedKey} {
		if strings.Contains(got, leak) {
			t.Errorf("%s is in:\n%s", leak, got)
		}
	}
	s.got(t)
	h.deny()
}

func TestAContainerHoldsNothingWorthStealing(t *testing.T) {
	t.Parallel()
	nothingInside(t, newHome(t, scripted.Steps(say("Hello."))))
}

// runaways checks that each limit stops a command, and is named.
func runaways(t *testing.T, h *home) {
	limits := args{"ContainerMemoryMiB": 512, "ContainerProcesses": 64, "RunOutputMiB": 1, "DraftMiB": 64, "CommandSeconds": 60, "WebSeconds": 600}
	for _, c := range []struct{ script, limit string }{
		{`python3 -c 'import time; a = b"x" * (800 << 20); time.sleep(50)'`, "ContainerMemoryMiB"},
		{`for i in $(seq 50); do python3 -c 'import time; a = b"x" * (12 << 20); time.sleep(50)' & done; wait -n`, "ContainerMemoryMiB"},
		{"for i in $(seq 500); do sleep 50 & done; wait", "ContainerProcesses"},
		{"bomb() { bomb | bomb & sleep 50; }; bomb", "ContainerProcesses"},
		{"yes", "RunOutputMiB"},
		{"for i in $(seq 500); do head -c 5M /dev/zero > ~/$i; sleep 0.02; done", "DraftMiB"},
		{"mkdir ~/locked; cd ~/locked; chmod 300 .; for i in $(seq 500); do head -c 5M /dev/zero > $i; sleep 0.02; done", "DraftMiB"},
		{"sleep 50", "CommandSeconds"},
	} {
		if c.limit == "CommandSeconds" {
			limits[c.limit] = 0.3
		}
		h.set("Limits", limits)
		contains(t, strings.Join(h.shJSON(c.script).ends(api.Failed).Failures, "\n"), c.limit)
	}
	h.set("Limits", args{"DraftMiB": 8})
	h.shJSON("for i in 1 2 3; do head -c 5M /dev/zero > big$i; done").ends(api.Waiting)
	contains(t, h.do("tasks", "show", h.request().Task).stdout, "No space left", "Limits.DraftMiB")
	h.deny()
}

func TestARunawayCommandEndsAloneAndNamesItsLimit(t *testing.T) {
	t.Parallel()
	held := newGate(t)
	s := newSite(t, func(w http.ResponseWriter, _ *http.Request) { held.pass(); fmt.Fprint(w, "survived") })
	h := newHome(t, scripted.Steps(sh("curl -s "+s.URL), say("Done.")))
	h.reach(s)
	h.set("Limits", args{"WebSeconds": 600})
	bystander := h.start("", "run", "--json", "Wait on "+s.URL)
	held.await(t)
	runaways(t, h)
	held.open()
	bystander().ends(api.Done)
	contains(t, h.results()[0], "survived")
}

func TestAStoppedContainerIsRebuiltWithItsFiles(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(
		sh("echo home > ~/a; echo scratch > /tmp/b; echo draft > c; for i in $(seq 99); do sleep 50 & done; wait"),
		sh("cat ~/a /tmp/b c"), use("ask_owner", args{"question": "Go on?"}), sh("cat ~/a /tmp/b c; echo again"), say("Done."),
	))
	h.set("Limits", args{"ContainerProcesses": 32})
	task := h.run("Work").ends(api.Waiting)
	h.killBroker()
	h.run("Yes", "--task", task.ID).ends(api.Waiting)
	results := h.results()
	contains(t, results[0], "ContainerProcesses")
	contains(t, results[1], "home\nscratch\ndraft\n")
	contains(t, results[3], "home\nscratch\ndraft\nagain\n")
	h.allow().ends(api.Done)
	h.holds("c", "draft\n")
	h.losesItsScratch()
}

// losesItsScratch waits, since a task's scratch goes just after its end is recorded.
func (h *home) losesItsScratch() {
	h.t.Helper()
	eventually(h.t, "no scratch is left", func() bool {
		left, _ := os.ReadDir(h.path("tmp"))
		return len(left) == 0
	})
}

func TestBackgroundProcessesAndTerminals(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.python(`
def until(process, text, seen=""):
    for _ in range(30):
        if text in seen:
            return
        seen += tools.read_process(process=process)["output"]
    raise SystemExit(f"{text} is not in {seen!r}")

server = tools.run_shell(command="echo served > /tmp/index.html; cd /tmp; exec python3 -m http.server 8000", background=True)
until(server["process"], "Serving", server["output"])
print(tools.run_shell(command="curl -s localhost:8000; curl -s 127.0.0.1:8000")["stdout"])
print("running:", tools.stop_process(process=server["process"])["running"], tools.run_shell(command="pgrep -c python3; true")["stdout"])

repl = tools.run_shell(command="tty; python3 -q", terminal=True)
until(repl["process"], "/dev/pts/", repl["output"])
until(repl["process"], "42", tools.type_process(process=repl["process"], text="6 * 7; import time; time.sleep(500)\n")["output"])
until(repl["process"], "KeyboardInterrupt", tools.type_process(process=repl["process"], text="\x03")["output"])
tools.type_process(process=repl["process"], text="pass\n\x04")
print("status:", tools.read_process(process=repl["process"], wait_seconds=30)["exit_code"])
`).exits(0).says("served\nserved\n", "running: False 0", "status: 0")
}

func TestProcessesEndBeforeTheReview(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.shJSON("echo first > log; setsid bash -c 'while sleep 0.01; do echo more >> log; done' outlives-its-script &").ends(api.Waiting)
	if pids := running("outlives-its-script"); len(pids) > 0 {
		t.Fatalf("%v still run", pids)
	}
	h.allow().ends(api.Done)
	contains(t, h.read("log"), "first\n")
}

func TestPythonWithPackagesRunsInTheContainerWithTheSameTools(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("sales.csv", "region,amount\nN,1\nS,2\nN,3\n")
	h.python(`
import pandas as pd
totals = pd.read_csv("sales.csv").groupby("region").amount.sum()
totals.plot.bar().figure.savefig("chart.png")
tools.write_file(path="sales.csv", content="changed by a tool")
print(totals.to_dict(), open("sales.csv").read())`).exits(3).says("{'N': 4, 'S': 2} changed by a tool")
	h.allow().ends(api.Done)
	contains(t, h.read("chart.png"), "\x89PNG")
	o := h.python("import numpy\ntools.read_file(path='~/.ssh/id_rsa')").exits(1).says(`File "main.py", line 2`, "ToolError", "blacklisted")
	if strings.Contains(o.stderr, "factotum_run") {
		t.Errorf("the traceback shows the runner:\n%s", o.stderr)
	}
	h.sh(`python3 -c 'import tools; print(len(tools.list_files(pattern="*.png")))'`).exits(0).says("1\n")
	h.write("mine.py", "")
	h.python("import sys, mine\ntry:\n    import numpy\nexcept ImportError:\n    print(sys.platform)").exits(0).says("wasi")
}

func TestWithNoContainerdACommandFailsAndSaysWhy(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	h.python("print('the interpreter is installed')").exits(0)
	h.killBroker()
	h.env = append(h.env, "PATH="+t.TempDir())
	outside := filepath.Join(t.TempDir(), "ran")
	h.sh(": > "+outside).exits(1).says("containers need containerd", "nothing runs on the host")
	if readFile(t, outside) != missing {
		t.Fatal("it ran on the host")
	}
	h.run("Hello").ends(api.Done)
	contains(t, string(h.asked()[0].Body), "NOT AVAILABLE on this machine")
}

func TestAShellFileRunsAsItWasSavedAndEndsWithItsCommand(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	file := filepath.Join(t.TempDir(), "script")
	writeFile(t, file, "#!/usr/bin/env bash\r\nif true; then\r\n  echo saved on Windows\r\nfi\r\n")
	h.do("exec", file).exits(0).says("saved on Windows\n")

	marker, wait := h.inside()
	_ = syscall.Kill(running("exec\x00--json\x00--lang\x00shell\x00-\x00" + marker[:8])[0], syscall.SIGTERM)
	wait().exits(1)
	if len(running(marker)) > 0 {
		t.Fatal("the command outlived exec")
	}
}

func TestTheCacheCanLieBehindALink(t *testing.T) {
	t.Parallel()
	h, link := newHome(t, nil), t.TempDir()+"/cache"
	if err := os.Symlink(got(os.UserCacheDir())(t), link); err != nil {
		t.Fatal(err)
	}
	h.env = append(h.env, "XDG_CACHE_HOME="+link)
	h.execShell("echo inside").exits(0).says("inside")
}
