package terminal

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/factotum/factotum/internal/unseen"
)

const hostile = "\x1b\a\r\b\x00\x7f\u009b\u202e\u2066\u061c\u2028"

func printed(t *testing.T, show func(*screen)) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	show(newScreen(file))
	data, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestNothingThatSteersATerminalIsPrintedRaw(t *testing.T) {
	texts := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune(hostile+"\n\t\\\""))))
	rapid.Check(t, func(rt *rapid.T) {
		text := texts.Draw(rt, "text")
		got := printed(t, func(s *screen) {
			s.text(red, text)
			s.quote(text, diffStyle)
			s.table([][]string{{text, text}})
		})
		line := printed(t, func(s *screen) { s.line(bold, "%s", text) })
		encoded := printed(t, func(s *screen) { s.json(text) })
		if strings.ContainsAny(got+line+encoded, hostile) || strings.Count(line, "\n") != 1 {
			rt.Fatalf("printed %q, %q and %q", got, line, encoded)
		}
		var back string
		if err := json.Unmarshal([]byte(encoded), &back); err != nil || back != text {
			rt.Fatalf("JSON gave back %q, %v", back, err)
		}
	})
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	const text = "Grüße, 世界, שלום, 👩‍💻\n\tC:\\tmp"
	if got := unseen.Visible(text, "\n\t"); got != text {
		t.Errorf("got %q", got)
	}
	if got, want := unseen.Visible("a\x1b[2J\u202eb\x9b", ""), `a\x1b[2J\u202eb`+"\ufffd"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
