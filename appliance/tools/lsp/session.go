package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

// maxSaid bounds all that a server sends in a turn, and so any one message.
const maxSaid = 256 << 20

type object = map[string]any

func uriOf(name string) string {
	return (&url.URL{Scheme: "file", Path: path.Join("/workspace", name)}).String()
}

// sessions are the servers that a turn has started, by their command. They take
// one question at a time.
type sessions struct {
	turn context.Context

	sync.Mutex
	all     map[string]*session
	running sync.WaitGroup
}

func (ss *sessions) Close() error {
	ss.running.Wait()
	return nil
}

// session is one running server.
type session struct {
	conn *jsonrpc2.Conn
	// life ends with the server, and has the reason as its cause.
	life context.Context
	// pulls says that the server answers a request for diagnostics. Others publish them.
	pulls     bool
	published chan published
	version   int
}

type published struct {
	URI         string
	Version     *int
	Diagnostics []diagnostic
}

// get returns the server that a command starts, running and initialized.
func (ss *sessions) get(ctx context.Context, c *tool.Call, sb sandbox.Sandbox, command string) (*session, error) {
	if s := ss.all[command]; s != nil && s.life.Err() == nil {
		return s, nil
	}
	s := &session{published: make(chan published, 64)}
	var end context.CancelCauseFunc
	s.life, end = context.WithCancelCause(ss.turn)
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	context.AfterFunc(s.life, func() { _, _ = stdin.Close(), fromServer.Close() })
	ss.running.Go(func() {
		var complaints tail
		status, err := sb.Run(s.life, sandbox.Job{
			Language: sandbox.Shell, Program: []byte(command), Name: "bash", Stdin: stdin, Stdout: stdout, Stderr: &complaints,
			Limits: sandbox.Limits{Output: maxSaid},
		})
		end(errors.Join(err, fmt.Errorf("%s ended with status %d (%s); if it is missing, install it with run_shell (Python's is `npm install -g pyright`)",
			command, status, strings.TrimSpace(string(complaints)))))
	})
	s.conn = jsonrpc2.NewConn(s.life, jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{fromServer, toServer}, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(s.handle).SuppressErrClosed(), jsonrpc2.SetLogger(silent{}))
	if err := s.initialize(ctx); err != nil {
		end(err)
		return nil, err
	}
	c.Label("the language server")
	ss.all[command] = s
	return s, nil
}

func (s *session) initialize(ctx context.Context) error {
	var reply struct {
		Capabilities struct{ DiagnosticProvider json.RawMessage }
	}
	err := s.call(ctx, "initialize", object{
		"processId": nil, "rootUri": uriOf("."), "workspaceFolders": []object{{"uri": uriOf("."), "name": "workspace"}},
		"capabilities": object{"textDocument": object{"publishDiagnostics": object{"versionSupport": true}}},
	}, &reply)
	if err != nil {
		return err
	}
	s.pulls = len(reply.Capabilities.DiagnosticProvider) > 0 && string(reply.Capabilities.DiagnosticProvider) != "null"
	return errors.Join(s.conn.Notify(ctx, "initialized", object{}), s.conn.Notify(ctx, "workspace/didChangeConfiguration", object{"settings": object{}}))
}

// call gives the reason why the server ended, if that is why it fails.
func (s *session) call(ctx context.Context, method string, params, result any) error {
	err := s.conn.Call(ctx, method, params, result)
	if err != nil && s.life.Err() != nil {
		return context.Cause(s.life)
	}
	return err
}

// handle answers all that a server asks with null.
func (s *session) handle(_ context.Context, _ *jsonrpc2.Conn, r *jsonrpc2.Request) (any, error) {
	var p published
	if r.Method == "textDocument/publishDiagnostics" && r.Params != nil && json.Unmarshal(*r.Params, &p) == nil {
		select {
		case s.published <- p:
		default:
		}
	}
	return nil, nil
}

// open shows the server a file as it is now, until the function that it returns is called.
func (s *session) open(ctx context.Context, name, language, text string) (func(), error) {
	for len(s.published) > 0 {
		<-s.published
	}
	s.version++
	return func() {
			_ = s.conn.Notify(ctx, "textDocument/didClose", object{"textDocument": object{"uri": uriOf(name)}})
		},
		s.conn.Notify(ctx, "textDocument/didOpen", object{"textDocument": object{"uri": uriOf(name), "languageId": language, "version": s.version, "text": text}})
}

// tail keeps the last of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	all := append(*t, p...)
	*t = all[max(0, len(all)-300):]
	return len(p), nil
}

type silent struct{}

func (silent) Printf(string, ...any) {}
