// Package homedir treats a home's folder as a whole, while no broker has it
// open: it says whether this build can, and puts a restored home in its place.
package homedir

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace"
)

// Admit readies a home for a broker. It finishes a restore that was cut short,
// and refuses a newer format before anything is written. The caller holds the home's lock.
func Admit(home config.Home) error {
	if err := Recover(home); err != nil {
		return err
	}
	return CheckFormats(home)
}

// CheckFormats only reads. Besides the journal and the drafts, every store is
// at format 1 until a later build says otherwise, in state/STORE.format.
func CheckFormats(home config.Home) error {
	if found := journal.FormatOf(home.State("journal.db")); found != 0 && found != journal.Format {
		return tooNew(home.State("journal.db"), strconv.Itoa(found))
	}
	known := map[string]string{home.State("workspace", "drafts.format"): workspace.Format}
	others, _ := fs.Glob(os.DirFS(home.State()), "*.format") // the pattern is sound
	for _, name := range others {
		known[home.State(name)] = "1"
	}
	for file, format := range known {
		text, err := statefile.Read(file, 64)
		if found := strings.TrimSpace(string(text)); err == nil && found != format {
			return tooNew(file, found)
		} else if err != nil && !statefile.Absent(err) {
			return err
		}
	}
	return nil
}

func tooNew(file, format string) error {
	return fmt.Errorf("%s has format %s, which this build cannot read; upgrade Factotum", file, format)
}
