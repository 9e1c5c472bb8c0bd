// Package relay has a running broker carry out a script's command, so that the
// command need not wait for this program's libraries to initialise, which takes
// twenty times as long as a short run in a sandbox.
//
// Go initialises a package as soon as its imports are. This one imports only
// what comes first, and so can end the process before the others begin.
package relay

import (
	"io"
	"sync"
)

// Method is that of the HTTP request with which a command takes over its connection.
const Method = "RELAY"

// Kind says what a frame is.
type Kind byte

// A command starts with Args. Unless the broker answers Accepted, it runs as usual.
const (
	Args     Kind = iota // separated by zeros
	Accepted             // and so not to be repeated
	Stdout
	Stderr
	Stdin // asks for one piece, or brings it; an empty one is the end
	Interrupt
	Exit // with the status as its one byte
)

// MaxData is what one frame holds, which is more than a command line can be.
const MaxData = 1<<24 - 1

// Conn carries frames. Send is safe for concurrent use.
type Conn struct {
	io.Reader
	io.Writer
	sending sync.Mutex
}

// Send sends one frame.
func (c *Conn) Send(kind Kind, data []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := c.Write(append([]byte{byte(kind), byte(len(data) >> 16), byte(len(data) >> 8), byte(len(data))}, data...))
	return err
}

// Receive returns the next frame.
func (c *Conn) Receive() (Kind, []byte, error) {
	var head [4]byte
	if _, err := io.ReadFull(c, head[:]); err != nil {
		return 0, nil, err
	}
	if Kind(head[0]) > Exit {
		return 0, nil, io.ErrUnexpectedEOF
	}
	data := make([]byte, int(head[1])<<16|int(head[2])<<8|int(head[3]))
	_, err := io.ReadFull(c, data)
	return Kind(head[0]), data, err
}
