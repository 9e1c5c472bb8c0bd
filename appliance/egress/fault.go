package egress

import (
	"errors"
	"net"
)

// NeverLeft reports whether a request failed before any of it was sent.
func NeverLeft(err error) bool {
	_, unresolved := errors.AsType[*net.DNSError](err)
	op, ok := errors.AsType[*net.OpError](err)
	return unresolved || ok && op.Op == "dial" || errors.Is(err, ErrBarred)
}
