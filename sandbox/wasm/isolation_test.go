package wasm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

// lone returns a pool with one worker, which therefore takes every run.
func lone(t *testing.T) *Pool {
	pool := New(Options{CacheDir: cacheDir})
	pool.maxWorkers = 1
	t.Cleanup(pool.Close)
	return pool
}

func TestNothingPassesFromRunToRun(t *testing.T) {
	t.Parallel()
	pool := lone(t)
	const probe = `
import builtins, json, os, sys, time
print(hasattr(builtins, "left"), json.dumps(1), os.getcwd(), dict(os.environ), sys.getrecursionlimit(), time.monotonic() < 5)
big = bytearray(30 << 20)
print(os.open(".", os.O_RDONLY), id(big), id([]), big.count(0), file=sys.stdout)`
	fresh := py(t, probe).runIn(t.Context(), pool).stdout.String()
	if !strings.HasPrefix(fresh, "False 1 /workspace") {
		t.Fatal(fresh)
	}
	const litter = `
import builtins, gc, json, os, sys
builtins.left = json.dumps = os.environ["LEFT"] = "x"
sys.setrecursionlimit(99)
os.chdir("/tmp")
fds = [os.open(name, os.O_RDONLY) for name in (".", "/dev/null")] + [os.open("f", os.O_CREAT | os.O_WRONLY)]
`
	for _, ending := range []string{"", "gc.unfreeze(); gc.collect()", "big = b'x' * (100 << 20)", "os.closerange(0, 9); os._exit(0)"} {
		py(t, litter+ending).runIn(t.Context(), pool).prints(t, "")
		py(t, probe).runIn(t.Context(), pool).prints(t, fresh)
	}
	for _, ending := range []string{"", "new Uint8Array(1e8).fill(1)", "process.exit()"} {
		js(t, "globalThis.left = Array.prototype.left = 1; let mine; setTimeout(() => console.log(1), 99).unref();"+ending).runIn(t.Context(), pool).prints(t, "")
		js(t, "let mine; setTimeout(() => console.log(globalThis.left, [].left), 1)").runIn(t.Context(), pool).prints(t, "undefined undefined\n")
	}
}

// Runs that repeat change no new page, so the worker stops asking which changed.
func TestAChangeAfterManyLikeRunsIsUndone(t *testing.T) {
	t.Parallel()
	pool := lone(t)
	for _, module := range []string{"csv", "tarfile", "difflib", "uuid"} {
		probe := py(t, "import "+module+" as m; print(m.__name__, hasattr(m, 'left'))")
		for range 20 {
			probe.runIn(t.Context(), pool).prints(t, module+" False\n")
		}
		py(t, "import "+module+" as m; m.left = m.__name__ = 'x'").runIn(t.Context(), pool).prints(t, "")
		probe.runIn(t.Context(), pool).prints(t, module+" False\n")
	}
}

func TestGrownMemoryGoesBackToTheSystem(t *testing.T) {
	t.Parallel()
	pool := lone(t)
	py(t, "big = b'x' * (200 << 20)").runIn(t.Context(), pool).prints(t, "")
	r := py(t, "big = b'x' * (100 << 20)")
	r.Limits.Memory = 50 << 20
	r.runIn(t.Context(), pool).stops(t, "Limits.RunMemoryMiB")
}

func TestEachRunHasItsOwnRandomNumbers(t *testing.T) {
	t.Parallel()
	pool := lone(t)
	for _, r := range []*trial{
		py(t, `import random, sqlite3, tempfile, uuid
print(random.random(), uuid.uuid4(), tempfile.mktemp(), *sqlite3.connect(":memory:").execute("select random()").fetchone())`),
		js(t, "console.log(Math.random(), crypto.randomUUID())"),
	} {
		seen := map[string]bool{}
		for range 3 {
			values := strings.Fields(r.runIn(t.Context(), pool).stdout.String())
			if len(values) < 2 {
				t.Fatal(r.err, r.stderr.String())
			}
			for _, value := range values {
				if seen[value] {
					t.Errorf("%s came twice", value)
				}
				seen[value] = true
			}
		}
	}
}

func TestCodeSeesOnlyItsFiles(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	must(t, os.WriteFile(secret, []byte("outside"), 0o600))
	r := py(t, `
import os, sys
secret = sys.argv[1]
os.symlink("../" * 20 + secret, "made")
for name in (secret, "planted", "made", "/tmp/../.." + secret, "/workspace/../" + secret, "/proc/self/environ"):
    try: print(open(name).read())
    except OSError: pass
print(sorted(os.listdir("/")), sorted(os.environ))`)
	r.Args = []string{secret}
	must(t, os.Symlink(secret, filepath.Join(r.dir, "planted")))
	r.run().prints(t, "['dev', 'tmp', 'workspace'] ['HOME', 'PWD', 'TMPDIR']\n")
}

func TestTrivialRunTouchesNeitherFilesNorInput(t *testing.T) {
	for _, r := range []*trial{py(t, "import csv, json, colorsys; print(1)"), js(t, "console.log(1)")} {
		input := strings.NewReader("unread")
		r.Files, r.Stdin = failing{}, iotest.OneByteReader(input) // any use of these files panics
		r.run().prints(t, "1\n")
		if input.Len() != len("unread") {
			t.Error("the input was read")
		}
	}
}
