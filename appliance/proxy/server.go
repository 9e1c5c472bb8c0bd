package proxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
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
