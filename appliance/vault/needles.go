package vault

import (
	"encoding/binary"
	"math"
)

// needles are the spellings of all keys, with a sieve that clears a large
// download in one pass, however many they are.
type needles struct {
	all [][]byte
	// pieces are all their runs of eight bytes. Any needle in a text covers one
	// of the runs that start at a multiple of stride.
	pieces map[uint64]bool
	stride int
	// hashes is a quick first look into pieces.
	hashes [1 << 18 / 8]byte
}

func newNeedles(all [][]byte) *needles {
	n := &needles{all: all, pieces: map[uint64]bool{}, stride: math.MaxInt32}
	for _, needle := range all {
		n.stride = min(n.stride, len(needle)-shortest+1)
		for ; len(needle) >= shortest; needle = needle[1:] {
			piece := binary.LittleEndian.Uint64(needle)
			at, bit := slot(piece)
			n.pieces[piece], n.hashes[at] = true, n.hashes[at]|bit
		}
	}
	return n
}

func slot(piece uint64) (at uint64, bit byte) {
	hash := piece * 0x9e3779b97f4a7c15 >> (64 - 18)
	return hash / 8, 1 << (hash % 8)
}

func (n *needles) mayBeIn(data []byte) bool {
	for i := 0; i+shortest <= len(data); i += n.stride {
		piece := binary.LittleEndian.Uint64(data[i:])
		if at, bit := slot(piece); n.hashes[at]&bit != 0 && n.pieces[piece] {
			return true
		}
	}
	return false
}
