package policy

import (
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/api"
)

// plainAccepts are too few to carry data.
var plainAccepts = []string{"*/*", "application/json", "text/html", "text/plain", "text/csv"}

// Request describes an HTTP request whose headers have their canonical names.
// Only a GET or HEAD with no body reads; anything else sends.
func Request(method string, u *url.URL, header map[string][]string, body []byte) Action {
	a := Action{Effect: api.Send, URL: u, Summary: method + " " + u.String()}
	a.Preview = a.Summary
	reads := len(body) == 0 && (method == "GET" || method == "HEAD")
	for _, name := range slices.Sorted(maps.Keys(header)) {
		value := strings.Join(header[name], ", ")
		a.Preview += "\n" + name + ": " + value
		a.Carries = a.Carries || name != "Accept" || !slices.Contains(plainAccepts, value)
		reads = reads && !strings.Contains(name, "Method") // X-HTTP-Method-Override and its kin
	}
	if reads {
		a.Effect = api.Browse
	}
	switch {
	case !utf8.Valid(body):
		a.Preview += "\n\n(binary, shown in base64)\n" + base64.StdEncoding.EncodeToString(body)
	case len(body) > 0:
		a.Preview += "\n\n" + string(body)
	}
	return a
}
