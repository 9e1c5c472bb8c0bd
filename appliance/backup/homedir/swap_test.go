package homedir

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/factotum/factotum/appliance/config"
)

var parts = []string{"config.json", "agent_file_system/USER.md", "state/journal.db", "state/apps/a"}

func fill(t *testing.T, home config.Home, content string) {
	for _, name := range append(parts, content) {
		name = filepath.Join(string(home), name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func isAll(dir, content string) bool {
	for _, name := range append(parts, content) {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != content {
			return false
		}
	}
	names, _ := Contents(config.Home(dir))
	return len(names) == len(parts)+1
}

func TestASwapThatFailsOrCrashesAnywhereLeavesOneWholeHomeAndLosesNone(t *testing.T) {
	defer func(was func() error) { checkpoint = was }(checkpoint)
	for _, crash := range []bool{false, true} {
		for point, reached := 0, true; reached; point++ {
			home, left := config.Home(config.RealPath(t.TempDir())), point
			fill(t, home, "old")
			fill(t, Incoming(home), "new")
			checkpoint = func() error {
				if left--; left == -1 && crash {
					panic("crash")
				} else if left == -1 {
					return errors.New("failure")
				}
				return nil
			}
			var failure error
			func() {
				defer func() { _ = recover() }()
				_, failure = Swap(home)
			}()
			if reached = left < 0; failure != nil && !isAll(string(home), "old") {
				t.Fatalf("a failure at %d changed the home", point)
			}
			err := Admit(home)
			aside, _ := filepath.Glob(home.State("re*"))
			if swapped := len(aside) == 1 && isAll(aside[0], "old") && isAll(string(home), "new"); err != nil || !swapped && (aside != nil || !isAll(string(home), "old")) {
				t.Fatalf("crash %v at %d: %v, %q", crash, point, err, aside)
			}
		}
	}
}
