package document

import (
	"sync"
	"time"

	"github.com/factotum/factotum/sandbox/confine"
)

// spareTime is how long a process waits for another PDF.
const spareTime = time.Minute

// spare has a process ready for the PDF that so often follows one, or for its
// next part, since loading the engine takes far longer than reading a few pages.
var spare reserve

// reserve holds at most one process, which has seen no file.
type reserve struct {
	mu     sync.Mutex
	child  *confine.Child
	expiry *time.Timer
}

func (r *reserve) prepare(engine string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.child != nil {
		return
	}
	r.child, _ = confine.Start(Command, engine) // without it, the next job starts its own
	r.expiry = time.AfterFunc(spareTime, func() {
		if child := r.take(); child != nil {
			child.Kill()
			child.Conn.Close()
		}
	})
}

// take returns the process, unless there is none or it has died.
func (r *reserve) take() *confine.Child {
	r.mu.Lock()
	defer r.mu.Unlock()
	child := r.child
	if child == nil {
		return nil
	}
	r.child = nil
	r.expiry.Stop()
	select {
	case <-child.Ended():
		child.Conn.Close()
		return nil
	default:
		return child
	}
}
