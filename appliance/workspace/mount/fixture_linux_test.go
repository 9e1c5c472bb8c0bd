package mount_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/appliance/workspace/mount"
)

const task = "task-000000001"

// TestMain runs the tests in a mount namespace of their own, so that no mount
// outlives them, and as its root.
func TestMain(m *testing.M) {
	const inside = "FACTOTUM_TEST_NAMESPACE"
	if os.Getenv(inside) != "" {
		syscall.Umask(0o022)
		os.Exit(m.Run())
	}
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), inside+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
	}
	if err := cmd.Run(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// fixture is a mounted draft. Only other processes touch the mount: Go's
// runtime can deadlock on a file system that it serves itself.
type fixture struct {
	testing.TB
	dir, root, mounted string
	w                  *workspace.Workspace
	d                  *workspace.Draft
	server             *mount.Server

	mu        sync.Mutex
	quota     int64
	blacklist string
	revealed  []string
}

// setup mounts a workspace that a script has filled.
func setup(t testing.TB, script string) *fixture {
	dir := t.TempDir()
	f := &fixture{TB: t, dir: dir, root: dir + "/root", mounted: dir + "/mounted", quota: 1 << 32, blacklist: "secret"}
	f.open()
	f.must(os.Mkdir(f.mounted, 0o755))
	f.owner(script)
	f.mount(0)
	t.Cleanup(f.unmount)
	return f
}

func (f *fixture) open() {
	w, err := workspace.Open(workspace.Options{
		Root: f.root, State: f.dir + "/state",
		Hidden: func(abs string) bool { defer f.locked()(); return path.Base(abs) == f.blacklist },
		Quota:  func() int64 { defer f.locked()(); return f.quota },
	})
	f.must(err)
	f.w, f.d = w, w.Draft(task)
}

func (f *fixture) apply() {
	manifest, err := f.d.Seal()
	f.must(err)
	_, err = f.d.Apply(manifest.ID)
	f.must(err)
}

func (f *fixture) locked() func() { f.mu.Lock(); return f.mu.Unlock }

func (f *fixture) mount(owner uint32) {
	fd, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	f.must(err)
	f.must(unix.Mount("draft", f.mounted, "fuse", unix.MS_NOSUID|unix.MS_NODEV,
		fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0,allow_other,default_permissions", fd)))
	reveal := func(name string) { defer f.locked()(); f.revealed = append(f.revealed, name) }
	f.server, err = mount.Serve(fd, f.d, mount.Options{UID: owner, GID: owner, Read: reveal, Listed: func() { reveal("names") }})
	f.must(err)
}

func (f *fixture) unmount() {
	f.must(errors.Join(f.server.Close(), unix.Unmount(f.mounted, unix.MNT_DETACH)))
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) command(dir, script string) *exec.Cmd {
	cmd := exec.Command("bash", "-euo", "pipefail", "-c", `cd "$0"; `+script, dir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.dir, "LC_ALL=C", "TZ=UTC"}
	for _, who := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		cmd.Env = append(cmd.Env, who+"NAME=Owner", who+"EMAIL=owner@example.com", who+"DATE=2020-01-01T00:00:00Z")
	}
	return cmd
}

func (f *fixture) in(dir, script string) string {
	f.Helper()
	out, err := f.command(dir, script).CombinedOutput()
	if err != nil {
		f.Fatalf("%v in %s:\n%s", err, path.Base(dir), out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) owner(script string) string { f.Helper(); return f.in(f.root, script) }

// run runs a command as a container would.
func (f *fixture) run(script string) string {
	f.Helper()
	f.server.Refresh()
	return f.in(f.mounted, script)
}

func (f *fixture) want(script, want string) { f.Helper(); f.equal(f.run(script), want) }

func (f *fixture) equal(got, want string) {
	f.Helper()
	if got != want {
		f.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

// around runs two scripts in one shell, and meanwhile between them.
func (f *fixture) around(before string, meanwhile func(), after string) string {
	f.Helper()
	cmd := f.command(f.mounted, "exec 2>&1; "+before+"; echo; read -r; "+after)
	stdin, err1 := cmd.StdinPipe()
	stdout, err2 := cmd.StdoutPipe()
	f.must(errors.Join(err1, err2, cmd.Start()))
	defer stdin.Close()
	out := bufio.NewReader(stdout)
	line, _ := out.ReadString('\n')
	f.equal(line, "\n")
	meanwhile()
	_, err := io.WriteString(stdin, "\n")
	rest, _ := io.ReadAll(out)
	if err := errors.Join(err, cmd.Wait()); err != nil {
		f.Fatalf("%v:\n%s", err, rest)
	}
	return strings.TrimSpace(string(rest))
}

func (f *fixture) write(name, data string) {
	_, err := f.d.WriteFile(name, strings.NewReader(data))
	f.must(err)
}

func (f *fixture) review() string {
	manifest, err := f.d.Seal()
	f.must(err)
	var lines []string
	for _, c := range manifest.Changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Kind, " ", c.Path, " ", c.Conflict)))
	}
	return strings.Join(lines, "\n")
}

func (f *fixture) heard() string {
	defer f.locked()()
	heard := strings.Join(slices.Compact(f.revealed), " ")
	f.revealed = nil
	return heard
}
