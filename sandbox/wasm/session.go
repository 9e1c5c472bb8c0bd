package wasm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/factotum/factotum/sandbox"
	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// session serves one run.
type session struct {
	*process
	job      sandbox.Job
	deadline time.Time
	entries  int // files and folders made, less those removed

	printed int64
	stream  wire.Op // of pending
	pending []byte
}

func (s *session) run(ctx context.Context) (exitCode int, err error) {
	job := s.job
	s.deadline = time.Now()
	s.extend(job.Limits.Time)
	err = s.send(wire.Job{
		Program: job.Program, Name: job.Name, Args: job.Args, Scratch: job.Scratch,
		Memory: job.Limits.Memory, Disk: job.Limits.Disk,
	}, nil)
	if errors.Is(err, errGone) {
		return 0, errNotTaken
	}
	for err == nil {
		var request wire.Request
		if err := s.in.Read(&request); err != nil {
			return 0, errors.Join(s.explain(err), s.flush())
		}
		if request.Op == wire.Stdout || request.Op == wire.Stderr {
			err = s.print(request.Op, request.Data)
		} else if err = s.flush(); err == nil && request.Op == wire.End {
			return s.end(request)
		} else if err == nil {
			err = s.serve(ctx, request)
		}
	}
	return 0, err
}

func (s *session) end(request wire.Request) (exitCode int, err error) {
	if request.Fault != 0 {
		return 0, faultError(s.job.Limits, request.Fault, request.Name)
	}
	return int(uint8(request.Number)), nil
}

func (s *session) serve(ctx context.Context, request wire.Request) error {
	switch request.Op {
	case wire.Call:
		start := time.Now()
		reply := s.call(ctx, request)
		s.extend(time.Since(start)) // the clock stands still for a tool, which may wait for the owner
		return s.send(reply, nil)
	case wire.Stdin:
		reply, err := s.input(request.Number)
		if err != nil {
			return err
		}
		return s.send(reply, nil)
	case wire.Zone:
		return s.send(zone(request.Name), nil)
	default:
		return s.serveFile(request)
	}
}

// extend moves the time limit, which ends any read or write that passes it.
func (s *session) extend(by time.Duration) {
	s.deadline = s.deadline.Add(by)
	_ = s.Conn.SetDeadline(s.deadline) // on a closed connection, the next use fails too
}

func (s *session) call(ctx context.Context, request wire.Request) wire.Reply {
	if s.job.Call == nil {
		return wire.Reply{Error: "no tools are available"}
	}
	value, err := s.job.Call(ctx, request.Name, request.Data)
	if err != nil {
		return wire.Reply{Error: err.Error()}
	}
	if len(value) == 0 {
		value = []byte("null")
	}
	return wire.Reply{Data: value}
}

// input leaves the read behind when the run ends, since a reader cannot be interrupted.
func (s *session) input(size int64) (wire.Reply, error) {
	if s.job.Stdin == nil || size <= 0 {
		return wire.Reply{}, nil
	}
	read := make(chan wire.Reply, 1)
	go func() {
		data := make([]byte, min(size, wire.Chunk))
		n, err := io.ReadAtLeast(s.job.Stdin, data, 1)
		if err != nil && !errors.Is(err, io.EOF) {
			read <- wire.Reply{Errno: uint16(syscall.EIO)}
			return
		}
		read <- wire.Reply{Data: data[:n]}
	}()
	select {
	case reply := <-read:
		return reply, nil
	case <-time.After(time.Until(s.deadline)):
		return wire.Reply{}, fmt.Errorf("%w while it waited for input", timeError(s.job.Limits))
	case <-s.Ended():
		return wire.Reply{}, errGone
	}
}

// print joins the pieces that arrive together into one write.
func (s *session) print(stream wire.Op, data []byte) error {
	if stream != s.stream {
		if err := s.flush(); err != nil {
			return err
		}
		s.stream = stream
	}
	room := max(0, s.job.Limits.Output-s.printed)
	s.printed += int64(len(data))
	s.pending = append(s.pending, data[:min(room, int64(len(data)))]...)
	switch {
	case s.printed > s.job.Limits.Output:
		return errors.Join(outputError(s.job.Limits), s.flush())
	case s.in.More() && len(s.pending) < wire.Chunk:
		return nil
	}
	return s.flush()
}

func (s *session) flush() error {
	out, data := s.job.Stdout, s.pending
	if s.stream == wire.Stderr {
		out = s.job.Stderr
	}
	if s.pending = s.pending[:0]; out == nil || len(data) == 0 {
		return nil
	}
	if _, err := out.Write(data); err != nil {
		return fmt.Errorf("passing on the program's output: %w", err)
	}
	return nil
}

// send writes a message and, unless it is nil, a copy of file's descriptor.
func (s *session) send(message any, file *os.File) (err error) {
	frame, sent := wire.Frame(message), 0
	if file != nil {
		sent, _, err = s.Conn.WriteMsgUnix(frame, syscall.UnixRights(int(file.Fd())), nil)
	}
	if err == nil && sent < len(frame) {
		_, err = s.Conn.Write(frame[sent:])
	}
	if err != nil {
		return s.explain(err)
	}
	return nil
}

// explain says what a failed read or write means for the run.
func (s *session) explain(err error) error {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return timeError(s.job.Limits)
	case errors.Is(err, wire.ErrMalformed):
		return fmt.Errorf("the sandbox's process misbehaved: %w", err)
	}
	return errGone
}
