package policy

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Network is the kind of place that an address leads to.
type Network string

// The kinds of network. Only Public may be reached without being configured.
const (
	Public    Network = "public"
	Loopback  Network = "loopback"
	Private   Network = "private"
	LinkLocal Network = "link-local or metadata"
	Reserved  Network = "reserved"
)

// special lists the ranges that package netip takes for public, from IANA's
// special-purpose registries. Those that embed an IPv4 address could hide a
// private one.
var special = map[netip.Prefix]Network{
	netip.MustParsePrefix("0.0.0.0/8"):        Reserved,
	netip.MustParsePrefix("100.64.0.0/10"):    Private,
	netip.MustParsePrefix("168.63.129.16/32"): LinkLocal, // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"):     Reserved,
	netip.MustParsePrefix("198.18.0.0/15"):    Reserved,
	netip.MustParsePrefix("240.0.0.0/4"):      Reserved,
	netip.MustParsePrefix("::/96"):            Reserved,
	netip.MustParsePrefix("64:ff9b:1::/48"):   Reserved,
	netip.MustParsePrefix("2001::/32"):        Reserved,
	netip.MustParsePrefix("2002::/16"):        Reserved,
	netip.MustParsePrefix("fec0::/10"):        Private,
}

var nat64 = netip.MustParsePrefix("64:ff9b::/96")

// Classify says where an address leads.
func Classify(addr netip.Addr) Network {
	addr = addr.Unmap().WithZone("")
	switch {
	case nat64.Contains(addr):
		return Classify(netip.AddrFrom4([4]byte(addr.AsSlice()[12:])))
	case addr.IsLoopback():
		return Loopback
	case addr.IsPrivate():
		return Private
	case addr.IsLinkLocalUnicast():
		return LinkLocal
	case !addr.IsGlobalUnicast():
		return Reserved
	}
	for prefix, kind := range special {
		if prefix.Contains(addr) {
			return kind
		}
	}
	return Public
}

// classifyName says where a host leads, as far as that shows without resolving it.
func classifyName(host string) Network {
	host = canonical(host)
	if addr, err := netip.ParseAddr(host); err == nil {
		return Classify(addr)
	}
	switch last := host[strings.LastIndex(host, ".")+1:]; {
	case last == "localhost":
		return Loopback
	case last == "internal" || last == "local":
		return Private
	case last == "" || last[0] >= '0' && last[0] <= '9':
		return Reserved // such as 2130706433 or 0x7f.1, which some resolvers take for addresses
	}
	return Public
}

// Endpoint returns the host:port that a URL is dialled at.
func Endpoint(u *url.URL) string {
	return net.JoinHostPort(canonical(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Host returns the destination that a URL belongs to. A leading "www." and a
// default port make no difference; any other subdomain or port does.
func Host(u *url.URL) string {
	name := canonical(u.Hostname())
	if bare, ok := strings.CutPrefix(name, "www."); ok && strings.Contains(bare, ".") {
		name = bare
	}
	if port := u.Port(); port != "" && port != defaultPorts[u.Scheme] {
		return net.JoinHostPort(name, port)
	}
	return name
}

// Link returns the part of a URL that reaches the server, for comparing it
// with the links in a page.
func Link(u *url.URL) string {
	return u.Scheme + "://" + strings.ToLower(u.Host) + u.RequestURI()
}

func canonical(host string) string {
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// Site returns the registered domain that a URL belongs to, such as
// example.co.uk. An address or a bare name is a site only with its port.
func Site(u *url.URL) string {
	name := canonical(u.Hostname())
	if _, err := netip.ParseAddr(name); err != nil {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
			return domain
		}
	}
	return Host(u)
}
