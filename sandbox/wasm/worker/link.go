package worker

import (
	"errors"
	"io"
	"math"
	"os"
	"syscall"

	"github.com/factotum/factotum/sandbox/confine"
	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// link is the connection to the broker. It blocks in the kernel, which wakes
// sooner than Go's poller does.
type link struct {
	socket  *os.File
	fd      int
	in      *wire.Reader
	control []byte
	passed  int // the descriptor that came with the last reply
}

func dial() (*link, error) {
	conn, err := confine.Parent()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	l := &link{control: make([]byte, syscall.CmsgSpace(4))}
	// A copy that Go's poller does not watch, so that no message wakes two threads.
	if err := errors.Join(raw.Control(func(fd uintptr) { l.fd, err = syscall.Dup(int(fd)) }), err); err != nil {
		return nil, err
	}
	if err := syscall.SetNonblock(l.fd, false); err != nil {
		return nil, err
	}
	l.socket, l.in = os.NewFile(uintptr(l.fd), "broker"), wire.NewReader(l, math.MaxUint32)
	return l, nil
}

func (l *link) Read(p []byte) (int, error) {
	n, controlSize, _, _, err := syscall.Recvmsg(l.fd, p, l.control, 0)
	switch {
	case errors.Is(err, syscall.EINTR):
		return l.Read(p)
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	}
	messages, _ := syscall.ParseSocketControlMessage(l.control[:controlSize])
	for _, message := range messages {
		if fds, _ := syscall.ParseUnixRights(&message); len(fds) == 1 {
			l.passed = fds[0]
		}
	}
	return n, nil
}

// send ends the process if the broker has gone, as there is no one to work for.
func (l *link) send(request wire.Request) {
	if _, err := l.socket.Write(wire.Frame(&request)); err != nil {
		os.Exit(1)
	}
}

func (l *link) ask(request wire.Request) (reply wire.Reply) {
	l.passed = -1
	l.send(request)
	if err := l.in.Read(&reply); err != nil {
		os.Exit(1)
	}
	return reply
}

// stop ends the run and the process, from however deep inside the guest.
func (l *link) stop(fault wire.Fault, detail string) {
	l.send(wire.Request{Op: wire.End, Fault: fault, Name: detail})
	os.Exit(0)
}
