package wasm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/factotum/factotum/sandbox"
)

func TestPassingALimitEndsTheRunAndKeepsItsOutput(t *testing.T) {
	const clock, memory, output, disk = "Limits.RunSeconds", "Limits.RunMemoryMiB", "Limits.RunOutputMiB", "Limits.DraftMiB"
	for _, c := range []struct {
		language      sandbox.Language
		program, want string
	}{
		{sandbox.Python, "while True: pass", clock},
		{sandbox.Python, "import time; time.sleep(100)", clock},
		{sandbox.Python, "input()", clock},
		{sandbox.Python, "import os\nwhile True: os.stat('.')", clock},
		{sandbox.Python, "a = []\nwhile True: a.append(str(len(a)) * 50)", memory},
		{sandbox.Python, "bytearray(2_000_000_000)", memory},
		{sandbox.Python, "import sys; sys.setrecursionlimit(10**9)\ndef f(): f()\nf()", memory},
		{sandbox.Python, "while True: print('x' * 999)", output},
		{sandbox.Python, "f = open('a', 'wb')\nwhile True:\n try: f.write(bytes(99999))\n except OSError: pass", disk},
		{sandbox.Python, "f = open('a', 'wb'); f.seek(1 << 40); f.write(b'x'); f.close()", disk},
		{sandbox.Python, "open('a', 'wb').truncate(1 << 40)", disk},
		{sandbox.Python, "import os; os.pwrite(os.open('a', os.O_WRONLY | os.O_CREAT), b'x', 1 << 40)", disk},
		{sandbox.Python, "import tempfile\nfiles = [tempfile.TemporaryFile() for _ in range(9)]\nfor f in files: f.truncate(1 << 20)", disk},
		{sandbox.JavaScript, "for (;;);", clock},
		{sandbox.JavaScript, "require('fs').readFileSync(0)", clock},
		{sandbox.JavaScript, "setInterval(() => {}, 5)", clock},
		{sandbox.JavaScript, "for (const a = []; ; ) a.push({n: a.length})", memory},
		{sandbox.JavaScript, "for (;;) console.error('x'.repeat(999))", output},
		{sandbox.JavaScript, "for (;;) require('fs').appendFileSync('a', new Uint8Array(99999))", disk},
	} {
		t.Run(c.program, func(t *testing.T) {
			t.Parallel()
			first := map[sandbox.Language]string{sandbox.Python: "print('first', end='')\n", sandbox.JavaScript: "process.stdout.write('first');"}
			r := newTrial(t, c.language, first[c.language]+c.program)
			r.Limits.Memory, r.Limits.Disk = 16<<20, 4<<20
			r.Stdin, _ = io.Pipe()
			if c.want == clock {
				r.Limits.Time = 500 * time.Millisecond
			}
			r.run().stops(t, c.want)
			if !strings.HasPrefix(r.stdout.String(), "first") || int64(r.stdout.Len()+r.stderr.Len()) > r.Limits.Output {
				t.Errorf("printed %d bytes: %.20q", r.stdout.Len()+r.stderr.Len(), &r.stdout)
			}
			if info, err := os.Stat(filepath.Join(r.dir, "a")); err == nil && info.Size() > r.Limits.Disk {
				t.Errorf("the file grew to %d bytes", info.Size())
			}
		})
	}
}

func TestOrdinaryRecursionFailsInTheLanguagesOwnWay(t *testing.T) {
	py(t, "def f(): f()\nf()").run().fails(t, 1, "RecursionError: maximum recursion depth exceeded")
	py(t, "def f(): return sum(f() for _ in [1])\nf()").run().fails(t, 1, "RecursionError")
	py(t, "import sys; sys.setrecursionlimit(10**6)\nclass A:\n def __init__(self): A()\nA()").run().fails(t, 1, "RecursionError")
	py(t, "import functools\n@functools.cache\ndef f(n): return n and 1 + f(n - 1)\nprint(f(900))").run().prints(t, "900\n")
	js(t, "function f() { f(); }\nf()").run().fails(t, 1, "RangeError: Maximum call stack size exceeded")
	js(t, "const f = (n) => n && 1 + f(n - 1); console.log(f(2000))").run().prints(t, "2000\n")
}

func TestRecursionThatPythonDoesNotCountEndsTheRun(t *testing.T) {
	t.Parallel()
	py(t, "a = iter([1])\nfor _ in range(1_000_000): a = map(abs, a)\nnext(a)").run().stops(t, "recursion is too deep")
}

func TestRoomComesBackWhenARunDeletesItsOwnFiles(t *testing.T) {
	r := py(t, `
import os, tempfile
for _ in range(5):
    open("a", "wb").write(bytes(400_000))
    open("b", "wb").write(bytes(100_000)); os.replace("b", "c")
    open("d", "wb").write(bytes(300_000)); os.remove("d")
    with tempfile.TemporaryFile() as f: f.write(bytes(300_000))`)
	r.Limits.Disk = 900_000
	r.run().prints(t, "")

	r = py(t, "import os; os.remove('old'); open('new', 'wb').write(bytes(5000))").write(t, "old", strings.Repeat("x", 9000))
	r.Limits.Disk = 1000
	r.run().stops(t, "Limits.DraftMiB")
}

// failing makes every OpenFile fail, or every write to the file that it opens.
type failing struct {
	sandbox.Files
	err error
}

func (f failing) OpenFile(string, int, fs.FileMode) (*os.File, error) {
	if f.err != nil {
		return nil, f.err
	}
	return os.OpenFile("/dev/full", os.O_WRONLY, 0)
}

func TestFullDiskEndsTheRun(t *testing.T) {
	for err, want := range map[error]string{nil: "the disk is full", syscall.ENOSPC: "the disk is full", syscall.EDQUOT: "Limits.DraftMiB"} {
		if err == nil && runtime.GOOS != "linux" {
			continue
		}
		r := py(t, "open('a', 'w').write('never closed, so Python would ignore the error')")
		r.Files = failing{r.Files, err}
		r.run().stops(t, want)
	}
}

// bottomless makes folders at no cost.
type bottomless struct{ sandbox.Files }

func (bottomless) Mkdir(string, fs.FileMode) error { return nil }

func TestFilesAreBoundedInNumber(t *testing.T) {
	t.Parallel()
	py(t, "files = [open('a') for _ in range(1000)]").write(t, "a", "").run().fails(t, 1, "[Errno 33]")
	r := py(t, "import os\nwhile True: os.mkdir('a')")
	r.Files = bottomless{r.Files}
	r.run().stops(t, "more than 100000 files")
}

func TestWaitingForAToolTakesNoTime(t *testing.T) {
	t.Parallel()
	r := py(t, "print(tools.slow())")
	r.Limits.Time = 500 * time.Millisecond
	r.Call = func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
		time.Sleep(600 * time.Millisecond)
		return []byte("1"), nil
	}
	r.run().prints(t, "1\n")
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestCancellingStopsARunWhoseOutputHasStreamed(t *testing.T) {
	t.Parallel()
	stopped := errors.New("stopped by the owner")
	for _, program := range []string{"print(1)\nwhile True: pass", "print(1); input()"} {
		ctx, cancel := context.WithCancelCause(t.Context())
		r := py(t, program)
		r.Stdin, _ = io.Pipe()
		r.Stdout = writerFunc(func([]byte) { time.AfterFunc(20*time.Millisecond, func() { cancel(stopped) }) })
		if r.runIn(ctx, shared); !errors.Is(r.err, stopped) {
			t.Error(r.status, r.err)
		}
	}
}
