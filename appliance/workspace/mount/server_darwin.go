package mount

import (
	"errors"

	"github.com/factotum/factotum/appliance/workspace"
)

// Server is never made on macOS, which has no containers.
type Server struct{}

// Serve fails.
func Serve(int, *workspace.Draft, Options) (*Server, error) {
	return nil, errors.New("a draft can be mounted only on Linux")
}

// Refresh does nothing.
func (*Server) Refresh() {}

// Close does nothing.
func (*Server) Close() error { return nil }
