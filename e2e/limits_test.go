package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func TestARunawayScriptEndsAloneAndNamesItsLimit(t *testing.T) {
	t.Parallel()
	held := newGate(t)
	s := newSite(t, func(http.ResponseWriter, *http.Request) { held.pass() })
	h := newHome(t, scripted.Steps(python("tools.web_fetch(url='"+s.URL+"')\nprint('survived')"), say("Done.")))
	h.reach(s)
	h.set("Limits", args{"RunMemoryMiB": 128, "RunOutputMiB": 1, "DraftMiB": 8, "WebSeconds": 600})
	bystander := h.start("", "run", "--json", "Wait on "+s.URL)
	held.await(t)

	for _, c := range []struct{ language, code, limit string }{
		{"python", "a = []\nwhile True: a.append(bytearray(1 << 20))", "RunMemoryMiB"},
		{"javascript", "const a = []; for (;;) a.push(new Uint8Array(1 << 20).fill(1))", "RunMemoryMiB"},
		{"python", "while True: print('x' * 1000)", "RunOutputMiB"},
		{"javascript", "for (;;) console.log('x'.repeat(1000))", "RunOutputMiB"},
		{"python", "f = open('/tmp/big', 'wb')\nwhile True: f.write(bytes(1 << 16))", "DraftMiB"},
		{"python", "while True: pass", "RunSeconds"},
		{"javascript", "for (;;);", "RunSeconds"},
	} {
		if c.limit == "RunSeconds" {
			h.set("Limits", args{"RunSeconds": 0.3})
		}
		contains(t, strings.Join(h.do("exec", "--json", "--lang", c.language, "-c", c.code).ends(api.Failed).Failures, "\n"), c.limit)
	}
	held.open()
	bystander().ends(api.Done)
	contains(t, h.results()[0], "survived")
}
