package worker

import (
	"github.com/tetratelabs/wazero/sys"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// ledger counts the bytes by which a run has grown each file. Shrinking or
// deleting a file gives back only what this run added to it: the rest may
// belong to the workspace, where it stays.
type ledger struct {
	room  int64
	grown map[sys.Inode]int64
}

// charge ends the run if a file may not grow by that many bytes.
func (h *host) charge(ino sys.Inode, bytes int64) {
	l := &h.ledger
	if bytes > max(0, l.room) {
		h.stop(wire.OutOfRoom, "")
	}
	if l.grown == nil {
		l.grown = map[sys.Inode]int64{}
	}
	bytes = max(bytes, -l.grown[ino])
	l.room -= bytes
	l.grown[ino] += bytes
}

func (l *ledger) forget(ino sys.Inode) {
	l.room += l.grown[ino]
	delete(l.grown, ino)
}

// unlinked gives back the room of a file that has lost its name, unless it is
// still open and so still on the disk.
func (h *host) unlinked(ino sys.Inode) {
	for f := range h.files {
		if f.ino == ino {
			return
		}
	}
	h.ledger.forget(ino)
}
