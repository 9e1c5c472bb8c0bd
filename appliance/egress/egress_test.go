package egress_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"testing"

	"github.com/factotum/factotum/appliance/egress"
)

// The resolver and the dialer are both made up, so nothing here touches a network.
func TestOnlyCheckedAddressesAreDialled(t *testing.T) {
	for name, c := range map[string]struct {
		url             string
		answer, dialled []string
	}{
		"public":          {"http://site.test", []string{"203.0.113.7"}, []string{"203.0.113.7:80"}},
		"each in turn":    {"https://site.test", []string{"2001:db8::1", "::ffff:203.0.113.7"}, []string{"[2001:db8::1]:443", "203.0.113.7:443"}},
		"mixed answer":    {"http://site.test", []string{"10.0.0.1", "203.0.113.7"}, []string{"203.0.113.7:80"}},
		"loopback":        {"http://site.test", []string{"127.0.0.1", "::1"}, nil},
		"metadata":        {"http://site.test", []string{"169.254.169.254"}, nil},
		"mapped literal":  {"http://[::ffff:10.0.0.1]", nil, nil},
		"listed name":     {"http://NAS.test:5000", []string{"192.168.1.9"}, []string{"192.168.1.9:5000"}},
		"its other port":  {"http://nas.test:22", []string{"192.168.1.9"}, nil},
		"listed address":  {"http://site.test:8080", []string{"::1", "127.0.0.1"}, []string{"127.0.0.1:8080"}},
		"unlisted nearby": {"http://127.0.0.2:8080", nil, nil},
	} {
		var dialled []string
		lookups := 0
		network := egress.Network{
			Lookup: func(context.Context, string, string) (addrs []netip.Addr, _ error) {
				lookups++
				for _, addr := range c.answer {
					addrs = append(addrs, netip.MustParseAddr(addr))
				}
				return addrs, nil
			},
			Dial: func(_ context.Context, _, address string) (net.Conn, error) {
				dialled = append(dialled, address)
				return nil, errors.New("no network")
			},
		}
		req, _ := http.NewRequest(http.MethodGet, c.url, nil)
		_, err := network.Guarded(func() []string { return []string{"nas.test:5000", "127.0.0.1:8080"} }).RoundTrip(req) //nolint:bodyclose // every dial fails
		if !slices.Equal(dialled, c.dialled) || lookups > 1 || errors.Is(err, egress.ErrBarred) != (c.dialled == nil) {
			t.Errorf("%s: dialled %q after %d look-ups: %v", name, dialled, lookups, err)
		}
	}
}
