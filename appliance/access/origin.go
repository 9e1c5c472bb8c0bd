package access

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/factotum/factotum/appliance/api"
)

var hostName = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$`)

// ParseOrigin returns an https origin as a browser spells it. Its errors repeat
// nothing of the text, which may hold a password or a token.
func ParseOrigin(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	malformed := api.BadInput("that is not one address like https://factotum.example.ts.net")
	switch {
	case err != nil || !utf8.ValidString(u.Host):
		return "", malformed
	case u.Scheme != "https":
		return "", api.BadInput("the address must start with https://, or logins would cross the network unencrypted").
			WithHint("`tailscale serve` and most reverse proxies get a certificate by themselves")
	case u.User != nil || strings.Trim(u.Path, "/#") != "" || u.RawQuery != "":
		return "", api.BadInput("the console needs an address of its own, with no path, query or password")
	}
	host, err := idna.Lookup.ToASCII(u.Hostname())
	if ip, notIP := netip.ParseAddr(u.Hostname()); notIP == nil && ip.Zone() == "" {
		host = ip.String()
	} else if err != nil || !hostName.MatchString(host) {
		return "", malformed
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "443"), 10, 16)
	if err != nil || port == 0 {
		return "", malformed
	}
	return "https://" + strings.TrimSuffix(net.JoinHostPort(host, strconv.FormatUint(port, 10)), ":443"), nil
}
