// Package daemon makes sure that a home has exactly one broker, and that
// commands can always reach it.
package daemon

import (
	"context"
	"fmt"
	"net"
	"os"
	"runtime"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/internal/place"
)

// atSocket calls use with an address of the home's socket. An address holds
// about a hundred bytes, so on Linux a deep home is reached by descriptor.
func atSocket[T any](home config.Home, use func(address string) (T, error)) (T, error) {
	const maxAddress = 103
	address := home.State(place.Socket)
	if len(address) <= maxAddress {
		return use(address)
	}
	var nothing T
	if runtime.GOOS != "linux" {
		return nothing, fmt.Errorf("%s is too long a path for a socket; set FACTOTUM_HOME to a shorter one", address)
	}
	dir, err := os.Open(home.State())
	if err != nil {
		return nothing, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), place.Socket))
}

func dial(ctx context.Context, home config.Home) (net.Conn, error) {
	return atSocket(home, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}

// listen replaces any socket that a dead broker left. The caller holds the lock.
func listen(home config.Home) (net.Listener, error) {
	if err := os.RemoveAll(home.State(place.Socket)); err != nil {
		return nil, err
	}
	l, err := atSocket(home, func(address string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	l.SetUnlinkOnClose(false) // by then the name may be a successor's
	return l, os.Chmod(home.State(place.Socket), 0o600)
}
