package access

import (
	"strings"
	"testing"
)

func FuzzAnOriginHasOneSpelling(f *testing.F) {
	f.Add("HTTPS://Bücher.example:443/")
	f.Add("[::1]:8443")
	f.Add("\xbc")
	f.Fuzz(func(t *testing.T, text string) {
		origin, err := ParseOrigin(text)
		if err != nil {
			return
		}
		if again, err := ParseOrigin(origin); again != origin || strings.ContainsAny(strings.TrimPrefix(origin, "https://"), "/@?#; \n\"'*") {
			t.Fatalf("%q became %q: %v", origin, again, err)
		}
	})
}
