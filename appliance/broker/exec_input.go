package broker

import (
	"errors"
	"io"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

// Input feeds an exec task's standard input, until r ends or the code does.
func (b *Broker) Input(task string, r io.Reader) error {
	for _, th := range b.active() {
		if th.task().ID == task && th.program != nil && th.program.input != nil {
			return th.program.input.feed(r)
		}
	}
	return nil // the code ended without waiting for it
}

// input asks the client for standard input only when the code first reads it,
// so that a pipe that nobody closes holds up no other program.
type input struct {
	request func()
	reader  *io.PipeReader
	writer  *io.PipeWriter
}

func newInput(c *conversation.Conversation) *input {
	in := &input{request: sync.OnceFunc(func() { c.Show(api.Event{WantsInput: true}) })}
	in.reader, in.writer = io.Pipe()
	return in
}

func (in *input) Read(p []byte) (int, error) {
	in.request()
	return in.reader.Read(p)
}

func (in *input) feed(r io.Reader) error {
	_, err := io.Copy(in.writer, r)
	in.writer.CloseWithError(err)
	if errors.Is(err, io.ErrClosedPipe) {
		return nil
	}
	return err
}

func (in *input) close() { _ = in.reader.Close() } // which cannot fail
