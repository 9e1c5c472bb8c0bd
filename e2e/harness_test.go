// Package e2e drives the real binary as an owner would. Only the model and the
// web are stood in for, by servers on loopback.
package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/daemon"
	"github.com/factotum/factotum/examples/scripted"
)

// binary is the path of the Factotum under test.
var binary string

// plantedKey is every test home's provider key.
const plantedKey = "planted/Key+7f3a9c41d2e8b6055aa1"

type args = scripted.Args

var use, say = scripted.Use, scripted.Say

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

// prepare makes what the tests of this system need.
var prepare = func() error { return nil }

func buildAndRun(m *testing.M) int {
	if err := prepare(); err != nil {
		panic(err)
	}
	// FACTOTUM_BINARY names another build to test, such as one with -race.
	if binary = os.Getenv("FACTOTUM_BINARY"); binary != "" {
		return m.Run()
	}
	dir, err := os.MkdirTemp("", "factotum-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "factotum")
	build := exec.Command("go", "build", "-o", binary, "../appliance/cmd/factotum")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as `make build` has it
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, out)
		return 1
	}
	return m.Run()
}

// scaled is the size of an ordeal or a load: small, unless FACTOTUM_FULL is set.
func scaled(small, full int) int {
	if os.Getenv("FACTOTUM_FULL") != "" {
		return full
	}
	return small
}

// home is one owner's Factotum.
type home struct {
	t      *testing.T
	binary string
	dir    string
	env    []string

	mu       sync.Mutex
	requests []scripted.Request // that the model has had
	printed  []byte             // by every command so far
}

// newHome returns a home whose provider is model, or that has none.
func newHome(t *testing.T, model scripted.Model) *home {
	t.Helper()
	return newHomeIn(t, t.TempDir(), model)
}

func newHomeIn(t *testing.T, dir string, model scripted.Model) *home {
	t.Helper()
	h := &home{t: t, binary: binary, dir: config.RealPath(dir)}
	// With no desktop named, the vault leaves the developer's keyring alone.
	h.env = append(os.Environ(), "FACTOTUM_HOME="+h.dir, "XDG_CURRENT_DESKTOP=", "TERM_PROGRAM=", "GORACE=atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	// With nothing at that address, it leaves the machine's containerd alone too.
	h.env = append(h.env, "CONTAINERD_ADDRESS="+filepath.Join(h.dir, "no-containerd"))
	if model != nil {
		server := httptest.NewServer(scripted.Model(func(r scripted.Request) scripted.Reply {
			h.mu.Lock()
			h.requests = append(h.requests, r)
			h.mu.Unlock()
			return model(r)
		}))
		t.Cleanup(server.Close)
		defer func() {
			h.feed(plantedKey, "provider", "set", "--base-url", server.URL, "--model", "scripted", "--key-stdin").exits(0)
		}()
	}
	t.Cleanup(func() {
		h.killBroker()
		if log, _ := os.ReadFile(filepath.Join(h.dir, "state", "broker.log")); len(log) > 0 {
			t.Logf("broker.log:\n%s", log)
			if bytes.Contains(log, []byte("DATA RACE")) || bytes.Contains(log, []byte("panic")) {
				t.Fail()
			}
		}
	})
	return h
}

// outcome is what a command did.
type outcome struct {
	t              *testing.T
	args           []string
	stdout, stderr string
	code           int
}

// command prepares a command with no terminal.
func (h *home) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	h.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, h.binary, args...)
	cmd.Env = h.env
	return cmd
}

// start begins a command. The function that it returns waits for its end.
func (h *home) start(stdin string, args ...string) func() outcome {
	h.t.Helper()
	var stdout, stderr strings.Builder
	cmd := h.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		h.t.Fatal(err)
	}
	return func() outcome {
		_ = cmd.Wait()
		h.mu.Lock()
		defer h.mu.Unlock()
		h.printed = append(h.printed, stdout.String()+stderr.String()...)
		return outcome{h.t, args, stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	}
}

func (h *home) feed(stdin string, args ...string) outcome { return h.start(stdin, args...)() }
func (h *home) do(args ...string) outcome                 { return h.feed("", args...) }

func (o outcome) exits(code int) outcome {
	o.t.Helper()
	if o.code != code {
		o.t.Fatalf("factotum %.200q exited with %d, want %d\nstdout: %.3000s\nstderr: %.3000s", o.args, o.code, code, o.stdout, o.stderr)
	}
	return o
}

// says checks that the command printed each text, on either stream.
func (o outcome) says(texts ...string) outcome {
	o.t.Helper()
	contains(o.t, o.stdout+o.stderr, texts...)
	return o
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("%q is missing from:\n%.4000s", want, text)
		}
	}
}

func decode[T any](o outcome) (value T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.t.Fatalf("factotum %q: %v\nstdout: %s\nstderr: %s", o.args, err, o.stdout, o.stderr)
	}
	return value
}

// ends checks the status of the task that a --json command reports, and that
// the command's exit status agrees.
func (o outcome) ends(status api.Status) api.Task {
	o.t.Helper()
	o.exits(map[api.Status]int{api.Failed: 1, api.Waiting: 3}[status])
	task := decode[api.Task](o)
	if task.Status != status {
		o.t.Fatalf("the task is %s, want %s: %s", task.Status, status, o.stdout)
	}
	return task
}

func (h *home) run(text string, flags ...string) outcome {
	return h.do(slices.Concat([]string{"run", "--json"}, flags, []string{text})...)
}

func (h *home) python(code string) outcome { return h.do("exec", "-c", code) }

func (h *home) pending() []api.Request {
	h.t.Helper()
	return decode[[]api.Request](h.do("approvals", "list", "--json").exits(0))
}

// request returns the one request that waits.
func (h *home) request() api.Request {
	h.t.Helper()
	requests := h.pending()
	if len(requests) != 1 {
		h.t.Fatalf("%d requests wait, want 1: %+v", len(requests), requests)
	}
	return requests[0]
}

func (h *home) allow(flags ...string) outcome {
	h.t.Helper()
	return h.do(append([]string{"approvals", "allow", "--json", h.request().ID}, flags...)...)
}

func (h *home) deny() outcome {
	h.t.Helper()
	return h.do("approvals", "deny", "--json", h.request().ID)
}

func (h *home) tasks() []api.Task {
	h.t.Helper()
	return decode[[]api.Task](h.do("tasks", "list", "--json").exits(0))
}

// asked returns the requests that the model has had.
func (h *home) asked() []scripted.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

// results returns the tools' results as the model last saw them.
func (h *home) results() []string {
	asked := h.asked()
	return asked[len(asked)-1].Said("tool")
}

// path returns the path of a file in the workspace.
func (h *home) path(name string) string {
	return filepath.Join(h.dir, "agent_file_system", "workspace", name)
}

func (h *home) write(name, content string) { writeFile(h.t, h.path(name), content) }

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

// missing is what read gives for a file that does not exist.
const missing = "(missing)"

func (h *home) read(name string) string { return readFile(h.t, h.path(name)) }

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return missing
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (h *home) holds(name, want string) {
	h.t.Helper()
	if got := h.read(name); got != want {
		h.t.Fatalf("%s holds %.500q, want %.500q", name, got, want)
	}
}

// set puts a top-level key into config.json.
func (h *home) set(key string, value any) {
	h.t.Helper()
	home := config.Home(h.dir)
	// The file must belong to the home's owner, who may not be the test's user.
	handBack := func() error {
		info, err := os.Stat(h.dir)
		if err == nil {
			err = os.Chown(home.ConfigFile(), int(info.Sys().(*syscall.Stat_t).Uid), -1)
		}
		return err
	}
	_ = os.Chown(home.ConfigFile(), os.Getuid(), -1)
	if err := errors.Join(config.Open(home).Set(key, value), handBack()); err != nil {
		h.t.Fatal(err)
	}
}

// brokerPID returns the running broker's process id, or 0.
func (h *home) brokerPID() int {
	info, _ := daemon.Attach(config.Home(h.dir)).Info(context.Background())
	return info.PID
}

// killBroker is kill -9.
func (h *home) killBroker() {
	if pid := h.brokerPID(); pid != 0 {
		_ = syscall.Kill(pid, syscall.SIGKILL)
		eventually(h.t, "the broker is gone", func() bool { return h.brokerPID() != pid })
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// site is a web server that notes what reaches it.
type site struct {
	*httptest.Server
	mu   sync.Mutex
	hits []string
}

func newSite(t *testing.T, handler http.HandlerFunc) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.hits = append(s.hits, r.Method+" "+r.RequestURI)
		s.mu.Unlock()
		if handler != nil {
			handler(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) seen() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.hits)
}

func (s *site) got(t *testing.T, want ...string) {
	t.Helper()
	if got := s.seen(); !slices.Equal(got, want) {
		t.Fatalf("the site got %q, want %q", got, want)
	}
}

// reach lets tasks reach sites on loopback as if they were public.
func (h *home) reach(sites ...*site) {
	var endpoints []string
	for _, s := range sites {
		endpoints = append(endpoints, s.Listener.Addr().String())
	}
	h.set("Security", args{"AllowedEndpoints": endpoints})
}

// gate holds up a server's handler until it is opened or the test ends.
type gate struct {
	reached, opened chan struct{}
	reach, open     func()
	ctx             context.Context
}

func newGate(t *testing.T) *gate {
	g := &gate{reached: make(chan struct{}), opened: make(chan struct{}), ctx: t.Context()}
	g.reach, g.open = sync.OnceFunc(func() { close(g.reached) }), sync.OnceFunc(func() { close(g.opened) })
	return g
}

func (g *gate) pass() {
	g.reach()
	select {
	case <-g.opened:
	case <-g.ctx.Done():
	}
}

func (g *gate) await(t *testing.T) {
	t.Helper()
	select {
	case <-g.reached:
	case <-time.After(2 * time.Minute):
		t.Fatal("nothing came to the gate")
	}
}
