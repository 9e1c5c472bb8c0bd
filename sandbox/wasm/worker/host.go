package worker

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/text/collate"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

const features = api.CoreFeaturesV2 | experimental.CoreFeaturesExtendedConst | experimental.CoreFeaturesTailCall

// host is all that a guest can reach.
type host struct {
	*link
	memory  memory
	closeFD api.GoModuleFunction
	onClock func()  // if set, called when the guest reads the time of day
	python  *python // nil for other guests
	run
}

// run is the state of one job. It is replaced whole, so that none carries over.
type run struct {
	job     wire.Job
	started time.Time
	status  int64
	local   *time.Location

	order    *collate.Collator
	orderTag string

	descriptors, lastFD uint32 // how many the guest has open, and the highest yet
	files               map[*file]bool
	ledger              ledger
}

// begin waits for the next job.
func (h *host) begin() error {
	h.run = run{}
	if err := h.in.Read(&h.job); err != nil {
		return err
	}
	h.started, h.files, h.ledger = time.Now(), map[*file]bool{}, ledger{room: h.job.Disk}
	h.memory.allow(h.job.Memory)
	return nil
}

func (h *host) newRuntime(cache wazero.CompilationCache) (wazero.Runtime, error) {
	config := wazero.NewRuntimeConfig().WithCoreFeatures(features).WithDebugInfoEnabled(false)
	if cache != nil {
		config = config.WithCompilationCache(cache)
	}
	r := wazero.NewRuntimeWithConfig(context.Background(), config)
	return r, h.provideWASI(r)
}

func compiling() context.Context {
	return experimental.WithCompilationWorkers(context.Background(), runtime.NumCPU())
}

func (h *host) moduleConfig() wazero.ModuleConfig {
	return wazero.NewModuleConfig().WithName("").WithStartFunctions().
		WithStdin(input{h}).WithStdout(output{h, wire.Stdout}).WithStderr(output{h, wire.Stderr}).
		WithEnv("PWD", workspace).WithEnv("HOME", workspace).WithEnv("TMPDIR", scratch).
		WithRandSource(rand.Reader).WithSysNanosleep().WithWalltime(h.walltime, 1).WithNanotime(h.nanotime, 1)
}

func (h *host) instantiate(r wazero.Runtime, compiled wazero.CompiledModule, config wazero.ModuleConfig) (api.Module, error) {
	if err := h.memory.reserve(); err != nil {
		return nil, err
	}
	ctx := experimental.WithMemoryAllocator(context.Background(),
		experimental.MemoryAllocatorFunc(func(initial, _ uint64) experimental.LinearMemory {
			if initial > h.memory.limit {
				h.stop(wire.OutOfMemory, "")
			}
			return &h.memory
		}))
	return r.InstantiateModule(ctx, compiled, config)
}

func (h *host) walltime() (seconds int64, nanoseconds int32) {
	if h.onClock != nil {
		h.onClock()
	}
	now := time.Now()
	return now.Unix(), int32(now.Nanosecond())
}

// nanotime starts afresh with each run, and stands still while a snapshot is
// made. It starts above zero, which Go's runtime takes for a broken clock.
func (h *host) nanotime() int64 {
	if h.started.IsZero() {
		return 1
	}
	return 1 + int64(time.Since(h.started))
}

// call uses a tool, and returns its value as JSON.
func (h *host) call(tool string, arguments []byte) (value []byte, failure string) {
	if len(tool)+len(arguments) > wire.MaxArguments {
		return nil, fmt.Sprintf("the arguments are larger than the limit of %d MiB", wire.MaxArguments>>20)
	}
	reply := h.ask(wire.Request{Op: wire.Call, Name: tool, Data: arguments})
	return reply.Data, reply.Error
}

type input struct{ *host }

func (in input) Read(p []byte) (int, error) {
	reply := in.ask(wire.Request{Op: wire.Stdin, Number: int64(len(p))})
	switch {
	case reply.Errno != 0:
		return 0, syscall.Errno(reply.Errno)
	case len(reply.Data) == 0:
		return 0, io.EOF
	}
	return copy(p, reply.Data), nil
}

// output holds nothing back, since the process may be killed at any moment.
type output struct {
	*host
	stream wire.Op
}

func (out output) Write(p []byte) (int, error) {
	if out.started.IsZero() {
		return os.Stderr.Write(p) // an interpreter that fails to boot says why
	}
	for chunk := range slices.Chunk(p, wire.Chunk) {
		out.send(wire.Request{Op: out.stream, Data: chunk})
	}
	return len(p), nil
}
