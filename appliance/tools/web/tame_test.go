package web

import (
	"net/url"
	"strings"
	"testing"
)

func TestAPageBuiltToExplodeStaysAboutItsSize(t *testing.T) {
	for name, body := range map[string]string{
		"quotes":   strings.Repeat("<blockquote>a<br>", 400),
		"lists":    strings.Repeat("<ul><li>a", 200),
		"spans":    "<table>" + strings.Repeat("<tr><td colspan=1000 rowspan=100>a", 200),
		"padding":  "<table><tr>" + strings.Repeat("<td>a", 2000) + strings.Repeat("<tr><td>a", 2000),
		"brackets": strings.Repeat("*_[", 100_000),
	} {
		body += `<a href="/end">the end</a>`
		text, _, err := page{&url.URL{Scheme: "https", Host: "example.com"}, "text/html", []byte(body)}.read(true)
		if err != nil || len(text) > len(body)+100 || !strings.Contains(text, "[the end](https://example.com/end)") {
			t.Errorf("%s: %d bytes became %d: %v", name, len(body), len(text), err)
		}
	}
}
