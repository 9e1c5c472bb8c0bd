// Package wire defines what the broker and a WebAssembly worker say to each other.
//
// A worker sends Ready once. The broker then sends a Job, and the worker sends
// requests until End, after which it takes the next job. Every request but
// Ready, Stdout, Stderr and End gets one Reply.
package wire

import (
	"github.com/tetratelabs/wazero/sys"
)

// Bounds that both sides know.
const (
	MaxArguments = 32 << 20             // bytes of one tool call's arguments
	MaxRequest   = MaxArguments + 1<<20 // bytes of one encoded request
	Chunk        = 64 << 10             // bytes of input or output in one message
)

// Job is the part of a sandbox.Job that a worker needs.
type Job struct {
	_       struct{} `cbor:",toarray"`
	Program []byte
	Name    string
	Args    []string
	Scratch string
	Memory  int64
	Disk    int64
}

// Op is what a request asks for.
type Op uint8

// The requests, each with the fields that it uses.
const (
	Ready  Op = iota + 1
	End       // Number is the exit status, unless there is a Fault, of which Name has the details
	Stdout    // Data
	Stderr    // Data
	Stdin     // Number is the most bytes wanted; none means the end
	Call      // Name, and Data as the arguments
	Zone      // Name, or none for the owner's; answered in the TZif format

	Open     // Name, and Number as the flags; a descriptor comes with the reply
	Stat     // Name
	Lstat    // Name
	ReadDir  // Name
	Readlink // Name
	Mkdir    // Name
	Remove   // Name
	Rename   // Name to Other
	Symlink  // Name points to Other
	Chtimes  // Name, Times
)

// Fault is why a program did not end by itself.
type Fault uint8

// The faults.
const (
	OutOfMemory Fault = iota + 1
	OutOfStack
	OutOfRoom // it reached Job.Disk
	DiskFull
	Crashed
	Invalid // it is no module that can be run
)

// Request is a message from a worker. The broker trusts nothing in it.
type Request struct {
	_           struct{} `cbor:",toarray"`
	Op          Op
	Name, Other string
	Number      int64
	Times       [2]int64 // of access and change, in nanoseconds, or sys.UTIME_OMIT
	Data        []byte
	Fault       Fault
}

// Reply answers a request.
type Reply struct {
	_       struct{} `cbor:",toarray"`
	Errno   uint16   // a syscall.Errno
	Error   string   // of a Call
	Data    []byte
	Stat    sys.Stat_t
	Entries []Entry
}

// Entry is one name in a folder.
type Entry struct {
	_    struct{} `cbor:",toarray"`
	Name string
	Type uint32 // an fs.FileMode
	Ino  uint64
}
