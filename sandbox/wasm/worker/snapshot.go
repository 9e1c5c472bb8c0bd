package worker

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/factotum/factotum/runtimes"
	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// Format must change whenever a change in this package makes old snapshots unfit.
const Format = 2

// The files of a snapshot.
const (
	moduleFile = "module.wasm"
	imageFile  = "memory"
	stateFile  = "state.json"
)

// interpreter is what differs between the languages.
type interpreter interface {
	// source names the interpreter's module among the packages.
	source() string
	// link provides the module's imports besides WASI, and its arguments.
	link(r wazero.Runtime, config wazero.ModuleConfig) (wazero.ModuleConfig, error)
	// boot runs our guest code until it is ready for a script, and returns the
	// addresses that resume needs.
	boot(module api.Module, packages string) (entry []uint64, err error)
	// resume returns the function that runs the current job.
	resume(module api.Module, entry []uint64) (enter func() error)
}

// state is what a snapshot holds besides memory. The stack pointer is the only
// global of either interpreter, and neither changes its table.
type state struct {
	StackPointer uint64
	StackEnd     uint64 // the lowest address of a stack that was moved
	Entry        []uint64
	Size         uint32 // of the image
}

// guest is an interpreter that can go back to its snapshot.
type guest struct {
	interpreter
	state
	module api.Module
	memory *memory
	stack  api.MutableGlobal
	enter  func() error
}

func (h *host) interpreter(language sandbox.Language) interpreter {
	if language == sandbox.Python {
		return &python{host: h}
	}
	return &javascript{host: h}
}

// loadGuest compiles one of our interpreters, which alone may enter the cache.
func (h *host) loadGuest(setup Setup, binary []byte) (*guest, error) {
	cache, err := wazero.NewCompilationCacheWithDir(setup.Compiled)
	if err != nil {
		return nil, err
	}
	r, err := h.newRuntime(cache)
	if err != nil {
		return nil, err
	}
	g := &guest{interpreter: h.interpreter(setup.Language), memory: &h.memory}
	config, err := g.link(r, h.moduleConfig().WithFSConfig(h.mount(wazero.NewFSConfig(), "/", "/")))
	if err != nil {
		return nil, err
	}
	compiled, err := r.CompileModule(compiling(), binary)
	if err != nil {
		return nil, err
	}
	h.memory.allow(addressed)
	if g.module, err = h.instantiate(r, compiled, config); err != nil {
		return nil, err
	}
	g.stack = g.module.ExportedGlobal(stackExport).(api.MutableGlobal)
	return g, nil
}

func (h *host) makeSnapshot(setup Setup) error {
	binary, err := runtimes.ReadFile(setup.Packages, h.interpreter(setup.Language).source())
	if err != nil {
		return err
	}
	binary = adapt(binary)
	g, err := h.loadGuest(setup, binary)
	if err != nil {
		return err
	}
	if g.Entry, err = g.boot(g.module, setup.Packages); err != nil {
		return err
	}
	if setup.Language == sandbox.Python {
		if err := g.deepenStack(); err != nil {
			return err
		}
	}
	g.StackPointer, g.Size = g.stack.Get(), g.module.Memory().Size()
	saved, err := json.Marshal(g.state)
	if err != nil {
		return err
	}
	for name, data := range map[string][]byte{moduleFile: binary, imageFile: h.memory.space[:h.memory.size], stateFile: saved} {
		if err := os.WriteFile(filepath.Join(setup.Snapshot, name), data, 0o400); err != nil {
			return err
		}
	}
	h.send(wire.Request{Op: wire.Ready})
	return nil
}

func (h *host) loadSnapshot(setup Setup) (*guest, error) {
	binary, moduleErr := os.ReadFile(filepath.Join(setup.Snapshot, moduleFile))
	saved, stateErr := os.ReadFile(filepath.Join(setup.Snapshot, stateFile))
	image, imageErr := os.Open(filepath.Join(setup.Snapshot, imageFile))
	if err := errors.Join(moduleErr, stateErr, imageErr); err != nil {
		return nil, err
	}
	g, err := h.loadGuest(setup, binary)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(saved, &g.state); err != nil {
		return nil, err
	}
	if info, err := image.Stat(); err != nil || info.Size() != int64(g.Size) {
		return nil, errors.New("the snapshot is damaged")
	}
	if err := h.memory.adopt(image); err != nil {
		return nil, err
	}
	if err := g.rewind(); err != nil {
		return nil, err
	}
	g.enter = g.resume(g.module, g.Entry)
	return g, nil
}

// rewind puts the guest back as it was when the snapshot was made.
func (g *guest) rewind() error {
	if err := g.memory.restore(); err != nil {
		return err
	}
	g.stack.Set(g.StackPointer)
	if g.module.Memory().Size() != g.Size {
		// WebAssembly cannot shrink memory, but wazero takes its size from
		// whatever the allocator answers to a request for more.
		g.memory.shrinking = true
		g.module.Memory().Grow(1)
		g.memory.shrinking = false
	}
	if g.module.Memory().Size() != g.Size {
		return errors.New("the guest's memory did not go back to its size")
	}
	return nil
}
