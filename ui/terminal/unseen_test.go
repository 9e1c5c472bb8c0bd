package terminal

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/factotum/factotum/internal/unseen"
)

// The console's tests read the same samples.
func TestHiddenCharactersAreSpelledOutAndWritingIsNot(t *testing.T) {
	var samples struct {
		Ordinary []string
		Odd      map[string][]string
	}
	data, err := os.ReadFile("testdata/unseen.json")
	if err != nil || json.Unmarshal(data, &samples) != nil || len(samples.Odd) == 0 {
		t.Fatalf("the samples cannot be read: %v", err)
	}
	for _, text := range samples.Ordinary {
		if got := unseen.Visible(text, ""); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
	for text, codes := range samples.Odd {
		for _, code := range codes {
			if got := unseen.Visible(text, ""); !strings.Contains(got, strings.ToLower(strings.TrimLeft(code, "0"))) {
				t.Errorf("%+q became %s, without %s", text, got, code)
			}
		}
	}
}
