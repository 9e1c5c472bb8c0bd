// Package place finds the owner's home. It imports next to nothing, as ui/relay needs it.
package place

import (
	"cmp"
	"os"
	"runtime"
)

// The broker's socket is Socket, in the folder State of a home.
const (
	State  = "state"
	Socket = "broker.sock"
)

// Home returns FACTOTUM_HOME, or else the folder in the user's data folder.
func Home() (string, error) {
	if dir := os.Getenv("FACTOTUM_HOME"); dir != "" {
		return dir, nil
	}
	user, err := os.UserHomeDir()
	data := user + "/.local/share"
	if runtime.GOOS == "darwin" {
		data = user + "/Library/Application Support"
	}
	return cmp.Or(os.Getenv("XDG_DATA_HOME"), data) + "/factotum", err
}
