package wasm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestFiftyWaitingRunsAndASpinningOneStarveNoOther(t *testing.T) {
	pool := New(Options{CacheDir: cacheDir})
	defer pool.Close()
	var runs, waiting sync.WaitGroup
	answer := make(chan struct{})
	for i := range 50 {
		r := js(t, fmt.Sprintf("console.log(await tools.ask({i: %d}))", i))
		r.Call = func(_ context.Context, _ string, args json.RawMessage) (json.RawMessage, error) {
			waiting.Done()
			<-answer
			return args, nil
		}
		waiting.Add(1)
		runs.Go(func() { r.runIn(t.Context(), pool).prints(t, fmt.Sprintf("{ i: %d }\n", i)) })
	}
	waiting.Wait()
	spinner, spinning, spun := js(t, "console.log(); for (;;);"), make(chan struct{}), make(chan error)
	spinner.Stdout = writerFunc(func([]byte) { close(spinning) })
	go func() { spun <- spinner.runIn(t.Context(), pool).err }()
	<-spinning
	js(t, "console.log(1)").runIn(t.Context(), pool).prints(t, "1\n")
	close(answer)
	runs.Wait()
	pool.Close()
	if err := <-spun; !errors.Is(err, errClosed) {
		t.Error(err)
	}
}

func TestFiftyPythonRunsAtOnceKeepToTheirOwnFiles(t *testing.T) {
	pool := New(Options{CacheDir: cacheDir})
	defer pool.Close()
	var runs, waiting sync.WaitGroup
	waiting.Add(50)
	for i := range 50 {
		r := py(t, fmt.Sprintf("open('a', 'w').write('%d'); tools.wait(); print(open('a').read())", i))
		r.Call = func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
			waiting.Done()
			waiting.Wait()
			return nil, nil
		}
		runs.Go(func() { r.runIn(t.Context(), pool).prints(t, fmt.Sprintln(i)) })
	}
	runs.Wait()
}

func TestRunBeyondTheLastWorkerIsRefused(t *testing.T) {
	pool := lone(t)
	r := js(t, "await tools.wait()")
	r.Call = func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
		js(t, "").runIn(t.Context(), pool).stops(t, "already running")
		return nil, nil
	}
	r.runIn(t.Context(), pool).prints(t, "")
}

// idleWorker runs a script, and returns the worker that ran it.
func idleWorker(t *testing.T, pool *Pool) *process {
	js(t, "console.log(1)").runIn(t.Context(), pool).prints(t, "1\n")
	pool.mu.Lock()
	defer pool.mu.Unlock()
	return pool.idle[0]
}

func TestIdleWorkerStopsAndADeadOneIsReplaced(t *testing.T) {
	t.Parallel()
	pool := lone(t)
	pool.idleTime = time.Second
	first := idleWorker(t, pool)
	must(t, syscall.Kill(first.Pid(), syscall.SIGKILL))
	_ = first.Wait()
	second := idleWorker(t, pool)
	if err := second.Wait(); second == first || !strings.Contains(err.Error(), "killed") {
		t.Error(err)
	}
}

func TestWorkerIsConfined(t *testing.T) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", idleWorker(t, lone(t)).Pid()))
	if err != nil {
		t.Skip("only Linux confines workers")
	}
	if !strings.Contains(string(status), "Seccomp:\t2") || !strings.Contains(string(status), "NoNewPrivs:\t1") {
		t.Error(string(status))
	}
}

func TestMissingNPMIsExplained(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	pool := New(Options{CacheDir: t.TempDir()})
	defer pool.Close()
	py(t, "").runIn(t.Context(), pool).stops(t, "npm is needed")
}
