package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"golang.org/x/net/netutil"

	"github.com/factotum/factotum/appliance/tool"
)

const maxConnections = 128

// server is the proxy of one container.
type server struct {
	*Proxy
	call    func() *tool.Call
	invoked func()
	http    *http.Server
	tunnels *tunnels
	stop    context.CancelFunc
	// open is held for reading by every request.
	open sync.RWMutex
}

// Serve answers on a container's listener. Requests count as made by the call
// that call returns, and invoked follows each use of a tool, which may have
// changed files. Close returns once no request is under way.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener, call func() *tool.Call, invoked func()) io.Closer {
	s := &server{Proxy: p, call: call, invoked: invoked, tunnels: &tunnels{Listener: listener, conns: make(chan net.Conn)}}
	ctx, s.stop = context.WithCancel(ctx)
	s.tunnels.closed = ctx.Done()
	s.http = &http.Server{
		Handler: s, MaxHeaderBytes: 64 << 10, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, tunnelKey{}, conn)
		},
	}
	go s.http.Serve(netutil.LimitListener(listener, maxConnections)) //nolint:errcheck // it ends when it is closed
	go s.http.Serve(s.tunnels)                                       //nolint:errcheck // likewise
	return s
}

func (s *server) Close() error {
	s.stop()
	err := s.http.Close()
	s.open.Lock()
	defer s.open.Unlock()
	return err
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		s.connect(w, r)
		return
	}
	s.open.RLock()
	defer s.open.RUnlock()
	switch t, tunnelled := r.Context().Value(tunnelKey{}).(*tunnel); {
	case r.Context().Err() != nil:
	case tunnelled:
		// The tunnel names the server. A Host header could name another.
		r.URL.Scheme, r.URL.Host = t.scheme, t.host
		s.relay(w, r)
	case r.URL.IsAbs():
		s.relay(w, r)
	case r.URL.Path == "/call":
		s.invoke(w, r)
	default:
		http.NotFound(w, r)
	}
}

// invoke serves tools.NAME. The request is the name, a NUL and the arguments;
// the response is the value, or an exclamation mark and the error.
func (s *server) invoke(w http.ResponseWriter, r *http.Request) {
	c := s.call()
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 4*c.Config.Limits.FileReadMiB.Bytes()))
	var value []byte
	if name, args, _ := strings.Cut(string(body), "\x00"); err == nil {
		value, err = c.Invoke(r.Context(), name, []byte(args))
		s.invoked()
	}
	if err != nil {
		value = []byte("!" + err.Error())
	}
	_, _ = w.Write(value) // the script may be gone
}

type tunnelKey struct{}

// tunnel is the inside of a CONNECT.
type tunnel struct {
	net.Conn
	scheme, host string
}

// connect accepts any tunnel, since it looks up no name and dials nothing. Only
// HTTP gets through one.
func (s *server) connect(w http.ResponseWriter, r *http.Request) {
	authority, err := s.authority()
	if _, nested := r.Context().Value(tunnelKey{}).(*tunnel); nested || err != nil {
		http.Error(w, "Factotum: no tunnel can be opened here", http.StatusBadRequest)
		return
	}
	conn, stream, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	first, errPeek := stream.Peek(1)
	if errors.Join(err, errPeek) != nil {
		conn.Close()
		return
	}
	const handshake = 0x16
	t := &tunnel{buffered{conn, stream.Reader}, "http", strings.TrimSuffix(r.Host, ":80")}
	if first[0] == handshake {
		t = &tunnel{tls.Server(t.Conn, authority.impersonate((&url.URL{Host: r.Host}).Hostname())), "https", strings.TrimSuffix(r.Host, ":443")}
	}
	select {
	case s.tunnels.conns <- t:
	case <-s.tunnels.closed:
		conn.Close()
	}
}

// buffered reads what was already taken from a connection first.
type buffered struct {
	net.Conn
	taken *bufio.Reader
}

func (b buffered) Read(p []byte) (int, error) {
	if b.taken.Buffered() > 0 {
		return b.taken.Read(p)
	}
	return b.Conn.Read(p)
}

// tunnels hands opened tunnels back to the server.
type tunnels struct {
	net.Listener
	conns  chan net.Conn
	closed <-chan struct{}
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.conns:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}
