package worker

import "encoding/binary"

const stackExport = "factotum_stack"

// adapt returns a pinned interpreter's module with its stack pointer exported,
// and without the debugging sections, which are half of Python's.
func adapt(module []byte) []byte {
	const preamble, customSection, exportSection, globalKind = 8, 0, 7, 3
	out, rest := append([]byte(nil), module[:preamble]...), module[preamble:]
	for len(rest) > 0 {
		id := rest[0]
		size, n := binary.Uvarint(rest[1:])
		body := rest[1+n:][:size]
		rest = rest[1+n+len(body):]
		if id == exportSection {
			count, n := binary.Uvarint(body)
			body = append(binary.AppendUvarint(nil, count+1), body[n:]...)
			body = append(append(body, byte(len(stackExport))), stackExport...)
			body = append(body, globalKind, 0)
		}
		if id != customSection {
			out = append(binary.AppendUvarint(append(out, id), uint64(len(body))), body...)
		}
	}
	return out
}
