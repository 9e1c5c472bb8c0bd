package worker

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	wasi "github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

const (
	maxOpen = 512
	rootFD  = 3 // the first folder that a guest is given

	errnoFault = 21
	errnoMFile = 33
)

// amendment stands in for one of wazero's WASI functions, which it may call.
// The stack holds the arguments, and takes the errno in its first place.
type amendment func(module api.Module, stack []uint64, original func())

// provideWASI gives guests wazero's WASI, amended where a module that runs
// many times, or a hostile one, needs it.
func (h *host) provideWASI(r wazero.Runtime) error {
	ctx := context.Background()
	stock, err := wasi.NewBuilder(r).Compile(ctx)
	if err != nil {
		return err
	}
	definitions := stock.ExportedFunctions()
	h.closeFD = definitions["fd_close"].GoFunction().(api.GoModuleFunction)
	builder := r.NewHostModuleBuilder(wasi.ModuleName)
	wasi.NewFunctionExporter().ExportFunctions(builder)
	for name, amend := range map[string]amendment{
		"proc_exit": exit, "poll_oneoff": h.poll, "path_open": h.pathOpen, "fd_close": h.fdClose,
		"fd_pwrite": h.divert((*python).write), "fd_pread": h.divert((*python).read),
	} {
		definition := definitions[name]
		original := definition.GoFunction().(api.GoModuleFunction)
		function := api.GoModuleFunc(func(ctx context.Context, module api.Module, stack []uint64) {
			amend(module, stack, func() { original.Call(ctx, module, stack) })
		})
		builder.NewFunctionBuilder().WithGoModuleFunction(function, definition.ParamTypes(), definition.ResultTypes()).Export(name)
	}
	_, err = builder.Instantiate(ctx)
	return err
}

// exit leaves the module open for the next run.
func exit(_ api.Module, stack []uint64, _ func()) { panic(sys.NewExitError(uint32(stack[0]))) }

// poll turns deadlines, which wazero refuses, into delays.
func (h *host) poll(module api.Module, stack []uint64, original func()) {
	const size, tagAt, clockAt, timeAt, flagsAt, absolute = 48, 8, 16, 24, 40, 1
	subscriptions, ok := module.Memory().Read(uint32(stack[0]), uint32(stack[2])*size)
	if !ok || len(subscriptions)%size != 0 {
		stack[0] = errnoFault
		return
	}
	for s := range slices.Chunk(subscriptions, size) {
		if s[tagAt] != 0 || s[flagsAt] != absolute {
			continue
		}
		now := h.nanotime()
		if s[clockAt] == 0 {
			now = time.Now().UnixNano()
		}
		defer copy(s, slices.Clone(s))
		deadline := binary.LittleEndian.Uint64(s[timeAt:])
		binary.LittleEndian.PutUint64(s[timeAt:], deadline-min(deadline, uint64(now)))
		s[flagsAt] = 0
	}
	original()
}

func (h *host) pathOpen(module api.Module, stack []uint64, original func()) {
	if h.descriptors >= maxOpen {
		stack[0] = errnoMFile
		return
	}
	result := uint32(stack[8])
	if original(); stack[0] == 0 {
		fd, _ := module.Memory().ReadUint32Le(result)
		h.descriptors, h.lastFD = h.descriptors+1, max(h.lastFD, fd)
	}
}

// fdClose keeps the standard streams and the root open for the next run.
func (h *host) fdClose(_ api.Module, stack []uint64, original func()) {
	if uint32(stack[0]) <= rootFD {
		stack[0] = 0
	} else if original(); stack[0] == 0 && h.descriptors > 0 {
		h.descriptors--
	}
}

// closeFiles closes what the run left open.
func (h *host) closeFiles(module api.Module) {
	for fd := uint32(rootFD + 1); fd <= h.lastFD; fd++ {
		h.closeFD.Call(context.Background(), module, []uint64{uint64(fd)})
	}
	for f := range h.files {
		_ = f.Close()
	}
}

// divert gives Python, which can import nothing else, a way to reach the host:
// positioned reads and writes on standard input, where they have no other use.
func (h *host) divert(to func(p *python, buffer []byte, offset uint64) int) amendment {
	return func(module api.Module, stack []uint64, original func()) {
		if h.python == nil || uint32(stack[0]) != 0 {
			original()
			return
		}
		memory, vector := module.Memory(), uint32(stack[1])
		address, _ := memory.ReadUint32Le(vector)
		length, _ := memory.ReadUint32Le(vector + 4)
		buffer, _ := memory.Read(address, length)
		memory.WriteUint32Le(uint32(stack[4]), uint32(to(h.python, buffer, stack[3])))
		stack[0] = 0
	}
}
