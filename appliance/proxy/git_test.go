package proxy

import (
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

var base, head, zero = strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("0", 40)

func pkt(line string) string { return fmt.Sprintf("%04x%s", len(line)+4, line) }

func post(service, address, content string) (policy.Action, bool) {
	u, _ := url.Parse(address)
	in := request{Method: "POST", Headers: map[string]string{"Content-Type": "application/x-" + service + "-request"}}
	return describeGit(in, u, body{SectionReader: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))})
}

func TestAPushNamesEveryRefAndOption(t *testing.T) {
	a, ok := post("git-receive-pack", "https://example.com/team/app.git/git-receive-pack",
		pkt(base+" "+head+" refs/heads/main\x00 report-status push-options")+pkt(base+" "+zero+" refs/heads/old")+
			pkt(zero+" "+head+" refs/tags/v1")+"0000"+pkt("merge_request.create")+"0000")
	if want := "Push main (perhaps forced), the deletion of old, refs/tags/v1 to example.com/team/app"; !ok || a.Summary != want || a.Effect != api.Send {
		t.Fatalf("got %+v, %v", a, ok)
	}
	for _, want := range []string{"main: from " + base + " to " + head, "old: deleted", "v1: new, at " + head, `"merge_request.create"`} {
		if !strings.Contains(a.Preview, want) {
			t.Errorf("%q is missing from:\n%s", want, a.Preview)
		}
	}
	if a.Destination() != "example.com/team/app" {
		t.Errorf("a grant would cover %s", a.Destination())
	}
}

func TestOnlyAnExactFetchCountsAsReading(t *testing.T) {
	fetch := pkt("command=fetch\n") + "0001" + pkt("want "+head+"\n") + pkt("done\n") + "0000"
	for _, c := range []struct {
		path, content string
		want          bool
	}{
		{"/a.git/git-upload-pack", fetch, true},
		{"/a.git/git-upload-pack", pkt("want "+head+" side-band-64k agent=git/2\n") + "0000" + pkt("done\n"), true},
		{"/a.git/git-upload-pack", fetch + "&delete=1", false},
		{"/a.git/git-upload-pack", fetch + "0001", false},
		{"/a.git/git-upload-pack", pkt(base+" "+head+" refs/heads/main") + "0000", false},
		{"/a.git/git-upload-pack?then=git-receive-pack", fetch, false},
		{"/api/tokens;/git-upload-pack", fetch, false},
		{"/api/tokens%3F/git-upload-pack", fetch, false},
		{"/a.git/../git-upload-pack", fetch, false},
	} {
		if a, ok := post("git-upload-pack", "https://example.com"+c.path, c.content); (ok && a.Effect == api.Browse) != c.want {
			t.Errorf("%s with %q: %s, %v", c.path, c.content, a.Effect, ok)
		}
	}
}

func FuzzNoPushCountsAsReading(f *testing.F) {
	f.Add("0000")
	f.Add(pkt(base+" "+head+" refs/heads/main\x00 push-options") + "0000" + pkt("x") + "0000PACK\x00\x00\x00\x02\x00\x00\x00\x01\x11x\x9c")
	f.Add(pkt("command=ls-refs\n") + "0001" + pkt("peel\n") + "0000")
	f.Fuzz(func(t *testing.T, content string) {
		post("git-upload-pack", "https://example.com/a/git-upload-pack", content)
		if a, ok := post("git-receive-pack", "https://example.com/a/git-receive-pack", content); ok && a.Effect != api.Send && len(content) > 4 {
			t.Fatalf("%q is a %s", content, a.Effect)
		}
	})
}
