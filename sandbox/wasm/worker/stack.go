package worker

import (
	"bytes"
	"encoding/binary"
	"errors"
)

const (
	// CPython's own stack of 512 KiB holds some fifty calls that pass through
	// C, as those of a function under functools.cache do.
	pythonStack = 24 << 20
	// pythonDepth replaces CPython's allowance of 500 for such calls, each of
	// which takes two or three.
	pythonDepth = 3000
	// stackGuard is larger than any frame, so no overflow leaves it blank.
	stackGuard = 32 << 10
)

var blankGuard [stackGuard]byte

// deepenStack lets Python recurse as far as it does elsewhere.
func (g *guest) deepenStack() error {
	depth, err := depthField(g.memory.space[:g.memory.size])
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(depth, pythonDepth)
	g.StackEnd = g.memory.size
	if _, ok := g.module.Memory().Grow(pythonStack / wasmPage); !ok {
		return errNoMemory
	}
	g.stack.Set(g.memory.size)
	return nil
}

// depthField finds PyThreadState.c_recursion_remaining, which nothing exports.
// It follows py_recursion_remaining and py_recursion_limit, and while Python
// boots the three are at or just under 1000, 1000 and 500.
func depthField(memory []byte) ([]byte, error) {
	var found [][]byte
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(memory[at:]) }
	for at := 8; at < len(memory); at += 4 {
		if 1000-word(at-8) < 20 && word(at-4) == 1000 && 500-word(at) < 20 {
			found = append(found, memory[at:])
		}
	}
	if len(found) != 1 {
		return nil, errors.New("this build of Python keeps its recursion limit in an unknown place")
	}
	return found[0], nil
}

// overflowed reports whether the run passed the end of its stack, which grows
// down: to address zero, where it traps, or if it was moved into the heap,
// which spoils whatever the run did next.
func (g *guest) overflowed() bool {
	return int32(g.stack.Get()) < 0 || (g.StackEnd != 0 && !bytes.Equal(g.memory.space[g.StackEnd:][:stackGuard], blankGuard[:]))
}
