package confine_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/sandbox/confine"
)

func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "child" {
		os.Exit(m.Run())
	}
	conn, err := confine.Parent()
	if err != nil {
		panic(err)
	}
	switch os.Args[2] {
	case "try":
		try(conn, os.Args[3])
	case "echo":
		_, _ = io.Copy(conn, conn)
	case "fail":
		fmt.Fprint(os.Stderr, "the cause", strings.Repeat(" noise", 5000))
		os.Exit(7)
	case "sleep":
		time.Sleep(time.Minute)
	case "nest":
		child, _ := confine.Start("child", "sleep")
		fmt.Fprintln(conn, child.Pid())
		time.Sleep(time.Minute)
	}
}

// try reports which acts a confined process is refused, from fresh threads.
func try(conn net.Conn, file string) {
	if err := confine.Self(); err != nil {
		panic(err)
	}
	acts := map[string]func() error{
		"read":     func() error { _, err := os.ReadFile(file); return err },
		"create":   func() error { return os.WriteFile(file+".new", nil, 0o600) },
		"stat":     func() error { _, err := os.Stat(file); return err },
		"chmod":    func() error { return os.Chmod(file, 0o666) },
		"truncate": func() error { return os.Truncate(file, 0) },
		"touch":    func() error { return os.Chtimes(file, time.Now(), time.Now()) },
		"socket":   func() error { _, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0); return err },
		"exec":     func() error { return syscall.Exec("/bin/true", nil, nil) },
		"fork":     func() error { _, err := syscall.ForkExec("/bin/true", nil, nil); return err },
		"kill":     func() error { return unix.Kill(os.Getppid(), 0) },
		"tgkill":   func() error { return unix.Tgkill(os.Getppid(), os.Getppid(), 0) },
		"setown":   func() error { _, err := unix.FcntlInt(2, unix.F_SETOWN, os.Getppid()); return err },
	}
	var refused sync.Map
	var group sync.WaitGroup
	for name, act := range acts {
		group.Go(func() {
			runtime.LockOSThread()
			refused.Store(name, errors.Is(act(), os.ErrPermission))
			runtime.GC()
		})
	}
	group.Wait()
	report := map[string]any{}
	refused.Range(func(name, value any) bool { report[name.(string)] = value; return true })
	_ = json.NewEncoder(conn).Encode(report)
}

func start(t *testing.T, args ...string) *confine.Child {
	t.Helper()
	child, err := confine.Start(append([]string{"child"}, args...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { child.Kill(); child.Conn.Close() })
	return child
}

func TestConfinedProcessReachesOnlyItsParent(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, []byte("kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	child := start(t, "try", file)
	var refused map[string]bool
	if err := json.NewDecoder(child.Conn).Decode(&refused); err != nil || len(refused) == 0 {
		t.Fatal(err, child.Wait())
	}
	for act, was := range refused {
		if !was {
			t.Errorf("%s was not refused", act)
		}
	}
}

func TestChildInheritsNothingAndOutlivesTheStartingThread(t *testing.T) {
	started := make(chan *confine.Child)
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends
		started <- start(t, "echo")
	}()
	child := <-started
	time.Sleep(50 * time.Millisecond)
	fmt.Fprintln(child.Conn, "hello")
	if line, err := bufio.NewReader(child.Conn).ReadString('\n'); line != "hello\n" {
		t.Fatal(line, err)
	}
	for name, want := range map[string]string{"environ": "", "cmdline": "factotum\x00child\x00echo\x00", "comm": "factotum\n"} {
		if got, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", child.Pid(), name)); err != nil || string(got) != want {
			t.Errorf("%s is %q, %v", name, got, err)
		}
	}
	if group, _ := unix.Getpgid(child.Pid()); group != child.Pid() {
		t.Errorf("the child is in group %d", group)
	}
}

func TestWaitGivesTheStartOfStandardError(t *testing.T) {
	err := start(t, "fail").Wait()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 7 || !strings.Contains(err.Error(), "the cause") || len(err.Error()) > 5000 {
		t.Fatal(err)
	}
}

func TestChildDiesWithItsParent(t *testing.T) {
	parent := start(t, "nest")
	var pid int
	if _, err := fmt.Fscanln(parent.Conn, &pid); err != nil {
		t.Fatal(err)
	}
	parent.Kill()
	for range 500 {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatal("the child still runs")
}
