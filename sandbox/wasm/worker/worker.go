// Package worker is the process in which WebAssembly runs. It can open no file:
// names, tools and output all go through the broker.
package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/sys"

	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/confine"
	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// Setup is the broker's first message.
type Setup struct {
	Language sandbox.Language
	Compiled string // the folder of wazero's compilation cache
	Snapshot string // the folder of the interpreter's snapshot
	// Packages, if set, asks for the snapshot to be made from the npm packages
	// in that folder, and for nothing else.
	Packages string
}

// Main serves the broker until it hangs up. The arguments only label the process.
func Main([]string) error {
	link, err := dial()
	if err != nil {
		return err
	}
	var setup Setup
	if err := link.in.Read(&setup); err != nil {
		return err
	}
	debug.SetTraceback("none") // the broker shows standard error to the owner
	volunteer()
	h := &host{link: link}
	switch {
	case setup.Language == sandbox.WASI:
		return h.runModule()
	case setup.Packages != "":
		return h.makeSnapshot(setup)
	default:
		return h.runScripts(setup)
	}
}

func (h *host) runScripts(setup Setup) error {
	guest, err := h.loadSnapshot(setup)
	if err != nil {
		return fmt.Errorf("%w: delete %s to have it made afresh", err, setup.Compiled)
	}
	if err := confine.Self(); err != nil {
		return err
	}
	h.send(wire.Request{Op: wire.Ready})
	debug.FreeOSMemory()
	for {
		if err := h.begin(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err := guest.enter()
		h.closeFiles(guest.module)
		h.end(err, guest.overflowed())
		if err := guest.rewind(); err != nil {
			return err
		}
	}
}

// runModule runs one module of the guest's own. It is compiled only after the
// process is confined, and with no cache, so it can leave nothing behind.
func (h *host) runModule() error {
	h.send(wire.Request{Op: wire.Ready})
	if err := h.begin(); err != nil {
		return err
	}
	if err := errors.Join(limitHeap(h.job.Memory), confine.Self()); err != nil {
		return err
	}
	module, err := h.loadModule()
	if err != nil {
		h.stop(wire.Invalid, err.Error())
	}
	_, err = module.ExportedFunction("_start").Call(context.Background())
	h.closeFiles(module)
	h.end(err, false)
	return nil
}

func (h *host) loadModule() (api.Module, error) {
	runtime, err := h.newRuntime(nil)
	if err != nil {
		return nil, err
	}
	compiled, err := runtime.CompileModule(compiling(), h.job.Program)
	if err != nil {
		return nil, err
	}
	if compiled.ExportedFunctions()["_start"] == nil {
		return nil, errors.New("it exports no _start")
	}
	// C and Rust resolve a relative path from "/", and Go from PWD.
	mounts := h.mount(h.mount(h.mount(wazero.NewFSConfig(), workspace, workspace), scratch, scratch), workspace, "/")
	config := h.moduleConfig().WithFSConfig(mounts).WithArgs(append([]string{h.job.Name}, h.job.Args...)...)
	return h.instantiate(runtime, compiled, config)
}

// end reports how the guest's code returned.
func (h *host) end(err error, overflowed bool) {
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		h.status, err = int64(exit.ExitCode()), nil
	}
	switch {
	case h.memory.refused && (err != nil || h.status != 0):
		h.stop(wire.OutOfMemory, "")
	case overflowed || (err != nil && strings.Contains(err.Error(), "stack overflow")):
		h.stop(wire.OutOfStack, "")
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		h.stop(wire.Crashed, cause)
	}
	h.send(wire.Request{Op: wire.End, Number: h.status})
}
