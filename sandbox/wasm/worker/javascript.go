package worker

import (
	"context"
	"fmt"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/factotum/factotum/runtimes"
	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// jsStack is how much of QuickJS's stack of 1 MiB a script may use before it
// gets a RangeError.
const jsStack = 960 << 10

// The functions that runtimes/javascript/main.js exports, in its order.
const (
	jsMain = iota
	jsResolve
	jsLoad
	jsRejected
	jsHooks
)

// javascript drives QuickJS.
type javascript struct {
	*host
	quickjs
	hooks    []value
	packages string // set only while booting
}

func (*javascript) source() string { return "quickjs-wasi/quickjs.wasm" }

func (j *javascript) link(r wazero.Runtime, config wazero.ModuleConfig) (wazero.ModuleConfig, error) {
	builder := r.NewHostModuleBuilder("env")
	export := func(name string, params, results int, f func(args []uint64) uint64) {
		types := []api.ValueType{api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32, api.ValueTypeI32}
		builder.NewFunctionBuilder().WithGoFunction(api.GoFunc(func(_ context.Context, stack []uint64) {
			for i := range stack {
				stack[i] = uint64(uint32(stack[i]))
			}
			stack[0] = f(stack)
		}), types[:params], types[:results]).Export(name)
	}
	export("host_call", 5, 1, j.hostCall)
	export("host_interrupt", 0, 1, func([]uint64) uint64 { return 0 })
	export("host_get_timezone_offset", 2, 1, j.zoneOffset)
	export("host_promise_rejection", 3, 0, j.rejected)
	export("host_module_normalize", 2, 1, j.resolveModule)
	export("host_module_load", 2, 1, j.loadModule)
	_, err := builder.Instantiate(context.Background())
	return config, err
}

func (j *javascript) boot(module api.Module, packages string) ([]uint64, error) {
	source, err := runtimes.Guest.ReadFile("javascript/boot.js")
	if err != nil {
		return nil, err
	}
	j.quickjs, j.packages = quickjs{module: module, spare: map[string][]api.Function{}}, packages
	j.do("_initialize")
	j.do("qjs_init")
	j.do("qjs_set_max_stack_size", jsStack)
	j.out = j.put(make([]byte, 8))
	name := []byte("host")
	hooks := j.eval(source, []byte("factotum:boot.js"), 0)
	if hooks != 0 {
		hooks = j.apply(hooks, j.do("qjs_new_host_function", j.put(name), uint64(len(name)), 0))
	}
	if hooks == 0 {
		exception := j.do("qjs_get_exception")
		return nil, fmt.Errorf("javascript did not boot: %s\n%s", j.cString(j.do("qjs_get_string", exception)),
			j.text(j.do("qjs_get_prop_string", exception, j.put([]byte("stack")))))
	}
	j.do("qjs_set_promise_rejection_handler", 1)
	j.do("qjs_set_module_loader", 1)
	entry := []uint64{j.out}
	for i := range uint64(jsHooks) {
		entry = append(entry, j.do("qjs_get_prop_uint32", hooks, i))
	}
	// Small runs should neither collect the whole heap nor grow the memory.
	const slack = 2 << 20
	j.do("qjs_run_gc")
	j.do("qjs_set_gc_threshold", j.do("qjs_get_allocated_size")+slack)
	j.do("wasm_free", j.do("wasm_malloc", slack))
	return entry, nil
}

func (j *javascript) resume(module api.Module, entry []uint64) func() error {
	j.quickjs, j.hooks = quickjs{module: module, spare: map[string][]api.Function{}, out: entry[0]}, entry[1:]
	return func() error {
		j.status = 1 // unless the guest gets as far as to say otherwise
		_, err := j.try("qjs_call", j.hooks[jsMain], j.hooks[jsMain], 0, 0)
		return err
	}
}

func (j *javascript) zoneOffset(args []uint64) uint64 {
	if j.started.IsZero() {
		return 0
	}
	if j.local == nil {
		var err error
		if j.local, err = time.LoadLocationFromTZData("Local", j.ask(wire.Request{Op: wire.Zone}).Data); err != nil {
			panic(err)
		}
	}
	_, offset := time.Unix(int64(args[0]<<32|args[1]), 0).In(j.local).Zone()
	return api.EncodeI32(int32(offset))
}

func (j *javascript) rejected(args []uint64) uint64 {
	if v := j.apply(j.hooks[jsRejected], args[0], args[1], j.newNumber(int(args[2]))); v != 0 {
		j.do("qjs_free_value", v)
	}
	return 0
}

func (j *javascript) resolveModule(args []uint64) uint64 {
	address, _ := j.handOver(j.apply(j.hooks[jsResolve], j.newString(j.cString(args[0])), j.newString(j.cString(args[1]))))
	return address
}

func (j *javascript) loadModule(args []uint64) uint64 {
	address, length := j.handOver(j.apply(j.hooks[jsLoad], j.newString(j.cString(args[0]))))
	j.module.Memory().WriteUint32Le(uint32(args[1]), uint32(length))
	return address
}

// handOver turns a string into a C string for the interpreter to free.
func (j *javascript) handOver(v value) (address uint64, length int) {
	if v == 0 {
		return 0, 0
	}
	text := j.bytes(v)
	j.do("qjs_free_value", v)
	return j.put(text), len(text)
}
