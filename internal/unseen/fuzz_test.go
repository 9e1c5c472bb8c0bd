package unseen

import (
	"strings"
	"testing"
)

func FuzzNothingThatSteersStaysUnseen(f *testing.F) {
	f.Add("a\x1b[2Jb\u202e 👩‍💻 🏴\U000E0067\U000E007F раураl")
	f.Fuzz(func(t *testing.T, text string) {
		if shown := Visible(text, ""); strings.ContainsFunc(shown, Steers) {
			t.Fatalf("%q", shown)
		}
	})
}
