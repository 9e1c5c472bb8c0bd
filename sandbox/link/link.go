// Package link carries whole messages, and open files with them, between two
// processes on Linux.
package link

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"syscall"

	"github.com/fxamacker/cbor/v2"
	"golang.org/x/sys/unix"
)

const (
	// MaxMessage fits a socket's default buffer.
	MaxMessage = 192 << 10
	maxFiles   = 4
)

// Link is one end of a connection. Send is safe for concurrent use.
type Link struct{ *net.UnixConn }

// Pair returns a link, and its other end as a file to hand on and then close.
func Pair() (Link, *os.File, error) { return pair(syscall.SOCK_SEQPACKET) }

// StreamPair is Pair for a plain stream of bytes, which macOS has too.
func StreamPair() (*net.UnixConn, *os.File, error) {
	ours, theirs, err := pair(syscall.SOCK_STREAM)
	return ours.UnixConn, theirs, err
}

func pair(kind int) (Link, *os.File, error) {
	// The lock keeps the pair from leaking into a process started meanwhile.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, kind, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return Link{}, nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(fds[1]), "link")
	ours, err := From(os.NewFile(uintptr(fds[0]), "link"))
	if err != nil {
		return Link{}, nil, errors.Join(err, theirs.Close())
	}
	return ours, theirs, nil
}

// From takes over a file that is one end of a pair.
func From(f *os.File) (Link, error) {
	defer f.Close()
	conn, err := net.FileConn(f)
	if err != nil {
		return Link{}, err
	}
	unix, ok := conn.(*net.UnixConn)
	if !ok {
		return Link{}, errors.Join(syscall.EAFNOSUPPORT, conn.Close())
	}
	return Link{unix}, nil
}

// Send sends a message with files, which it closes.
func (l Link) Send(message any, files ...*os.File) error {
	defer Close(files)
	data, err := cbor.Marshal(message)
	if err != nil {
		return err
	}
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, f := range files {
			fds[i] = int(f.Fd())
		}
		rights = syscall.UnixRights(fds...)
	}
	_, _, err = l.WriteMsgUnix(data, rights, nil)
	return err
}

// Open starts a conversation of its own with a message. The other side gets its
// end as the first file.
func (l Link) Open(message any, files ...*os.File) (Link, error) {
	ours, theirs, err := Pair()
	if err != nil {
		Close(files)
		return Link{}, err
	}
	if err := l.Send(message, append([]*os.File{theirs}, files...)...); err != nil {
		return Link{}, errors.Join(err, ours.Close())
	}
	return ours, nil
}

var (
	buffers = sync.Pool{New: func() any { return new([MaxMessage]byte) }}
	// Scripts and file names need not be UTF-8.
	decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid}.DecMode()
)

// Receive decodes the next message, and returns the files that came with it.
func (l Link) Receive(message any) (files []*os.File, err error) {
	buffer := buffers.Get().(*[MaxMessage]byte)
	defer buffers.Put(buffer)
	control := make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, controlSize, _, _, err := l.ReadMsgUnix(buffer[:], control)
	if err != nil {
		return nil, err
	}
	parts, _ := syscall.ParseSocketControlMessage(control[:controlSize]) // the kernel wrote it
	for _, part := range parts {
		fds, _ := syscall.ParseUnixRights(&part)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		}
	}
	if n == 0 {
		err = io.EOF
	} else if err = decoder.Unmarshal(buffer[:n], message); err != nil {
		err = fmt.Errorf("a malformed message: %w", err)
	}
	if err != nil {
		Close(files)
		return nil, err
	}
	return files, nil
}

// Close closes files.
func Close(files []*os.File) {
	for _, f := range files {
		f.Close()
	}
}

// Descriptor closes a file, and returns a blocking descriptor of it that no os.File owns.
func Descriptor(f *os.File) (int, error) {
	defer f.Close()
	return unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}
