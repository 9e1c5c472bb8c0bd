package worker

import (
	"bytes"
	"context"
	"errors"

	"github.com/tetratelabs/wazero/api"
)

// value is the address of a JSValue that quickjs-wasi has boxed.
type value = uint64

var errNoMemory = errors.New("out of memory")

// quickjs calls the interpreter's C functions. A trap or an exit inside one
// is a panic, which wazero turns into the error of the outermost call.
type quickjs struct {
	module api.Module
	// spare holds the functions not in use, since one cannot be entered twice.
	spare map[string][]api.Function
	out   uint64 // two words of guest memory for results
}

func (q *quickjs) try(name string, args ...uint64) (uint64, error) {
	var function api.Function
	if spare := q.spare[name]; len(spare) > 0 {
		function, q.spare[name] = spare[len(spare)-1], spare[:len(spare)-1]
	} else {
		function = q.module.ExportedFunction(name)
	}
	var stack [6]uint64
	copy(stack[:], args)
	err := function.CallWithStack(context.Background(), stack[:])
	q.spare[name] = append(q.spare[name], function)
	return stack[0], err
}

func (q *quickjs) raw(name string, args ...uint64) uint64 {
	result, err := q.try(name, args...)
	if err != nil {
		panic(err)
	}
	return result
}

// do calls a function that returns 32 bits, or nothing.
func (q *quickjs) do(name string, args ...uint64) uint64 { return uint64(uint32(q.raw(name, args...))) }

func (q *quickjs) word(address uint64) uint64 {
	word, _ := q.module.Memory().ReadUint32Le(uint32(address))
	return uint64(word)
}

func (q *quickjs) view(address, length uint64) []byte {
	data, _ := q.module.Memory().Read(uint32(address), uint32(length))
	return data
}

// put copies data into the guest, with a NUL after it. The caller frees it.
func (q *quickjs) put(data []byte) uint64 {
	size := uint64(len(data))
	address := q.do("wasm_malloc", size+1)
	if address == 0 {
		panic(errNoMemory)
	}
	buffer := q.view(address, size+1)
	buffer[copy(buffer, data)] = 0
	return address
}

func (q *quickjs) cString(address uint64) []byte {
	text, _, _ := bytes.Cut(q.view(address, uint64(q.module.Memory().Size())-address), []byte{0})
	return text
}

func (q *quickjs) newValue(constructor string, data []byte) value {
	address := q.put(data)
	v := q.do(constructor, address, uint64(len(data)))
	q.do("wasm_free", address)
	return v
}

func (q *quickjs) newString(text []byte) value { return q.newValue("qjs_new_string", text) }
func (q *quickjs) newBytes(data []byte) value  { return q.newValue("qjs_new_uint8_array", data) }
func (q *quickjs) newNumber(n int) value       { return q.do("qjs_new_number", api.EncodeF64(float64(n))) }
func (q *quickjs) undefined() value            { return q.do("qjs_get_undefined") }
func (q *quickjs) number(v value) int          { return int(api.DecodeF64(q.raw("qjs_get_float64", v))) }

// bytes returns a copy of a string as UTF-8, or of a buffer's contents.
func (q *quickjs) bytes(v value) []byte {
	if q.do("qjs_is_string", v) == 0 {
		address := q.do("qjs_get_bytes", v, q.out, q.out+4)
		if q.word(q.out+4) != 0 {
			return nil
		}
		return bytes.Clone(q.view(address, q.word(q.out)))
	}
	address := q.do("qjs_get_string_len", v, q.out)
	if address == 0 {
		panic(errNoMemory)
	}
	text := bytes.Clone(q.view(address, q.word(q.out)))
	q.do("qjs_free_cstring", address)
	return text
}

func (q *quickjs) text(v value) string { return string(q.bytes(v)) }

// checked turns an exception, which stays pending, into zero.
func (q *quickjs) checked(v value) value {
	if q.do("qjs_is_exception", v) == 0 {
		return v
	}
	q.do("qjs_free_value", v)
	return 0
}

func (q *quickjs) eval(source, name []byte, flags int) value {
	code, file := q.put(source), q.put(name)
	v := q.do("qjs_eval", code, uint64(len(source)), file, uint64(flags))
	q.do("wasm_free", code)
	q.do("wasm_free", file)
	return q.checked(v)
}

// apply calls a JavaScript function, and frees the arguments.
func (q *quickjs) apply(function value, args ...value) value {
	list := q.put(make([]byte, 4*len(args)))
	for i, arg := range args {
		q.module.Memory().WriteUint32Le(uint32(list)+uint32(4*i), uint32(arg))
	}
	v := q.do("qjs_call", function, function, uint64(len(args)), list)
	for _, arg := range args {
		q.do("qjs_free_value", arg)
	}
	q.do("wasm_free", list)
	return q.checked(v)
}

// throw makes a host function fail with a string.
func (q *quickjs) throw(message string) value {
	v := q.newString([]byte(message))
	q.do("qjs_free_value", q.do("qjs_throw", v))
	q.do("qjs_free_value", v)
	return 0
}
