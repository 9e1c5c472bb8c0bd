package conversation

import (
	"path/filepath"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
)

func TestAFollowerThatJoinsLateGetsTheReplySoFar(t *testing.T) {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	c := New(j)
	add := func(step api.Step) {
		if err := c.Record(Add(step)); err != nil {
			t.Fatal(err)
		}
	}
	shown := func() (text string) {
		events, _ := c.Follow(0).Take()
		for _, e := range events {
			if e.Typing != nil {
				text += e.Typing.Text
			}
		}
		return text
	}
	add(api.Step{Task: "task", Begun: &api.Begun{}})
	for _, piece := range []api.Typing{{Text: "void"}, {Text: "Hel", Restart: true}, {Text: "lo"}} {
		c.Show(api.Event{Typing: &piece})
	}
	if got := shown(); got != "Hello" {
		t.Errorf("in the middle of the reply it gets %q", got)
	}
	add(api.Step{Reply: &api.Reply{Text: "Hello"}})
	if got := shown(); got != "" {
		t.Errorf("after the reply it gets %q", got)
	}
}
