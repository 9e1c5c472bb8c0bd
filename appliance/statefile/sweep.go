package statefile

import (
	"os"
	"path/filepath"
	"time"

	"github.com/factotum/factotum/internal/lazy"
)

// unfinished matches the name that a file has until it is whole: a dot, its
// real name and a random number.
var unfinished = lazy.Regexp(`^\..+\d{12}$`)

var started = time.Now()

// Sweep removes from some folders the writes that a crash cut short. What it
// cannot remove only takes up room.
func Sweep(folders ...string) {
	for _, dir := range folders {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if e.Name()[0] != '.' || !e.Type().IsRegular() || !unfinished().MatchString(e.Name()) {
				continue
			}
			if info, err := e.Info(); err == nil && info.ModTime().Before(started.Add(-clockTick)) {
				_ = os.Remove(filepath.Join(dir, e.Name()))
			}
		}
	}
}

// clockTick is how far a new file's time can lag behind the clock.
const clockTick = 10 * time.Millisecond
