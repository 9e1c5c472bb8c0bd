package terminal

import (
	"context"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/ui/relay"
)

// Relayed carries out, through client, the commands that package relay sends. All else goes to next.
func Relayed(client *api.Client, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != relay.Method {
			next.ServeHTTP(w, r)
			return
		}
		socket, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer socket.Close()
		c := &caller{Conn: relay.Conn{Reader: buffered, Writer: socket}, pieces: make(chan []byte, 1)}
		if _, line, err := c.Receive(); err == nil {
			c.serve(client, strings.Split(string(line), "\x00"))
		}
	})
}

// needsNoProcess reports whether a command does the same wherever it runs: it
// takes no file, folder, variable or time zone from its caller.
func needsNoProcess(cmd *cobra.Command) bool {
	switch cmd.CommandPath() {
	case "factotum exec":
		return cmd.Flags().Changed("code")
	case "factotum files search", "factotum policy check":
		return true
	}
	return false
}

// caller is the process for which a command runs.
type caller struct {
	relay.Conn
	pieces chan []byte // of its stdin
	unread []byte
}

func (c *caller) serve(client *api.Client, args []string) {
	present, gone := context.WithCancel(context.Background())
	defer gone()
	interrupted, interrupt := context.WithCancel(present)
	defer interrupt()
	a := &app{
		Options: Options{Connect: func() (*api.Client, error) { return client, nil }},
		in:      c, out: &screen{file: stream{c, relay.Stdout}}, log: &screen{file: stream{c, relay.Stderr}},
		notify: func(context.Context, ...os.Signal) (context.Context, context.CancelFunc) {
			return context.WithCancel(interrupted)
		},
	}
	root := a.rootOf(a.execCommand(), a.filesCommand(), a.policyCommand())
	root.SetOut(io.Discard)
	root.SetArgs(args)
	accepted := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if accepted = needsNoProcess(cmd) && c.Send(relay.Accepted, nil) == nil; !accepted {
			return exitFailed
		}
		if cmd.Name() != "exec" { // which has a task to stop first
			cmd.SetContext(interrupted)
		}
		return nil
	}
	go func() {
		c.listen(interrupt)
		gone()
	}()
	if _, err := root.ExecuteContextC(present); accepted {
		_ = c.Send(relay.Exit, []byte{byte(a.status(err))})
	}
}

func (c *caller) listen(interrupt func()) {
	defer close(c.pieces)
	for {
		kind, data, err := c.Receive()
		switch {
		case err != nil:
			return
		case kind == relay.Interrupt:
			interrupt()
		case len(c.pieces) == 0:
			c.pieces <- data
		}
	}
}

func (c *caller) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		if err := c.Send(relay.Stdin, nil); err != nil {
			return 0, err
		}
		var open bool
		if c.unread, open = <-c.pieces; !open {
			return 0, io.ErrUnexpectedEOF
		} else if len(c.unread) == 0 {
			return 0, io.EOF
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// stream is a caller's stdout or stderr.
type stream struct {
	*caller
	kind relay.Kind
}

func (s stream) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, relay.MaxData) {
		if err := s.Send(s.kind, piece); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
