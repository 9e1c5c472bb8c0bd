package console

import (
	"testing"

	"github.com/factotum/factotum/appliance/api"
)

func TestAReplyJoinedHalfwayIsMarked(t *testing.T) {
	var f feed
	for _, step := range []struct {
		piece api.Typing
		want  string
	}{
		{api.Typing{Text: "safe to"}, "… safe to"},
		{api.Typing{Text: " delete"}, "… safe to delete"},
		{api.Typing{Restart: true}, ""},
		{api.Typing{Text: "It is not"}, "It is not"},
	} {
		if f.addTyped(step.piece); f.typed.String() != step.want {
			t.Errorf("after %+v it shows %q, want %q", step.piece, f.typed.String(), step.want)
		}
	}
}
