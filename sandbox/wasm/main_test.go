package wasm

import (
	"bytes"
	"context"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/factotum/factotum/sandbox"
)

var (
	cacheDir string
	shared   *Pool
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "worker" {
		if err := Worker(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	userCache, err := os.UserCacheDir()
	if err != nil {
		log.Fatal(err)
	}
	if time.Local, err = time.LoadLocation("America/New_York"); err != nil {
		log.Fatal(err)
	}
	cacheDir = filepath.Join(userCache, "factotum")
	shared = New(Options{CacheDir: cacheDir})
	if err := shared.Prepare(context.Background()); err != nil {
		log.Fatal(err)
	}
	m.Run()
	shared.Close()
}

// folder is a plain folder as sandbox.Files.
type folder struct{ *os.Root }

func (f folder) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	if info, err := f.Stat(name); err == nil && info.IsDir() {
		return nil, syscall.EISDIR
	}
	return f.Root.OpenFile(name, flag, perm)
}

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(f.FS(), name) }

// trial is a job, and what came of it.
type trial struct {
	sandbox.Job
	dir            string
	stdout, stderr bytes.Buffer
	status         int
	err            error
}

func newTrial(t testing.TB, language sandbox.Language, program string) *trial {
	r := &trial{dir: t.TempDir()}
	root, err := os.OpenRoot(r.dir)
	must(t, err)
	t.Cleanup(func() { root.Close() })
	must(t, root.MkdirAll("tmp/task", 0o755))
	r.Job = sandbox.Job{
		Language: language, Program: []byte(program), Stdout: &r.stdout, Stderr: &r.stderr,
		Name:  map[sandbox.Language]string{sandbox.Python: "main.py", sandbox.JavaScript: "main.js"}[language],
		Files: folder{root}, Scratch: "tmp/task",
		Limits: sandbox.Limits{Time: time.Minute, Memory: 512 << 20, Output: 1 << 20, Disk: 64 << 20},
	}
	return r
}

func py(t testing.TB, program string) *trial { return newTrial(t, sandbox.Python, program) }
func js(t testing.TB, program string) *trial { return newTrial(t, sandbox.JavaScript, program) }

func (r *trial) run() *trial { return r.runIn(context.Background(), shared) }

func (r *trial) runIn(ctx context.Context, pool *Pool) *trial {
	r.stdout.Reset()
	r.stderr.Reset()
	r.status, r.err = pool.Run(ctx, r.Job)
	return r
}

func (r *trial) write(t testing.TB, name, content string) *trial {
	must(t, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o644))
	return r
}

func (r *trial) prints(t testing.TB, want string) {
	t.Helper()
	if r.err != nil || r.status != 0 || r.stdout.String() != want || r.stderr.Len() > 0 {
		t.Errorf("status %d, error %v\nstdout: %s\nwanted: %s\nstderr: %s", r.status, r.err, &r.stdout, want, &r.stderr)
	}
}

func (r *trial) fails(t testing.TB, status int, want string) {
	t.Helper()
	if r.err != nil || r.status != status || !strings.Contains(r.stderr.String(), want) {
		t.Errorf("status %d, error %v\nstderr: %s\nwanted: %s", r.status, r.err, &r.stderr, want)
	}
}

func (r *trial) stops(t testing.TB, want string) {
	t.Helper()
	if r.err == nil || !strings.Contains(r.err.Error(), want) {
		t.Errorf("status %d, error %v, wanted %q\nstderr: %.2000s", r.status, r.err, want, &r.stderr)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
