package daemon

import (
	"context"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/factotum/factotum/appliance/config"
)

// Server serves a home's socket. The caller holds the home's lock.
type Server struct {
	Home    config.Home
	Handler http.Handler
	// Busy reports whether exiting would interrupt work.
	Busy func() bool
	// Idle, if not 0, is how long to stay with no work and no request.
	Idle time.Duration
	// Ready is called once the socket answers.
	Ready func()

	serving, served atomic.Int64
	resting         *time.Timer
}

// restAfter is how long after its start, or its last request, the broker gives back memory.
const restAfter = 10 * time.Second

// Run serves until ctx ends or the broker has been idle. Work under way gets a
// moment to finish; what does not is resumed by the next broker.
func (s *Server) Run(ctx context.Context) error {
	listener, err := listen(s.Home)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: http.HandlerFunc(s.handle), ReadHeaderTimeout: time.Minute}
	defer server.Close()
	s.resting = time.AfterFunc(restAfter, rest)
	defer s.resting.Stop()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	s.Ready()

	var tick <-chan time.Time
	if s.Idle > 0 {
		tick = time.Tick(s.Idle)
	}
	for seen := int64(-1); ; {
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			listener.Close() // a command that comes now waits for the next broker
			s.drain(server)
			return nil
		case <-tick:
			if s.served.Load() == seen && s.serving.Load() == 0 && !s.Busy() {
				s.drain(server)
				return nil
			}
			seen = s.served.Load()
		}
	}
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	s.serving.Add(1)
	defer func() {
		s.served.Add(1)
		s.serving.Add(-1)
		s.resting.Reset(restAfter)
	}()
	s.Handler.ServeHTTP(w, r)
}

func rest() {
	debug.FreeOSMemory()
	unmapCode()
}

func (s *Server) drain(server *http.Server) {
	for deadline := time.Now().Add(3 * time.Second); s.Busy() && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	// Responses get out in this time. Followers never end, and are cut off.
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_ = server.Shutdown(ctx)
}
