package approval

import (
	"path"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
)

func FuzzAJobsGrantNamesOnePlace(f *testing.F) {
	for _, seed := range []string{"apply reports/", "send Example.org", "read https://example.org/a", "organise gmail", "gmail_send a@example.org", "send .", "read \u3002"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		grants, _ := ParseJobGrants([]string{text})
		for _, g := range grants {
			leaves := path.IsAbs(g.Destination) || strings.HasPrefix(path.Clean(g.Destination)+"/", "../")
			if g.Effect == "" || g.Destination == "" || g.Effect == api.Apply && leaves {
				t.Fatalf("%+v", g)
			}
		}
	})
}
