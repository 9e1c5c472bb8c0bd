package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/statefile"
)

// Relocate has the hooks of a home's copy name its scripts and its workspace by
// their new paths, which follow the old ones in pairs. What was trusted stays so.
func Relocate(home config.Home, oldNew ...string) error {
	var pairs []string
	for _, dir := range oldNew {
		pairs = append(pairs, dir+"/")
	}
	moved := func(text []byte) []byte { return []byte(strings.NewReplacer(pairs...).Replace(string(text))) }
	return errors.Join(
		rewrite(home.HooksFile(), func(text []byte) ([]byte, error) { return moved(text), nil }),
		rewrite((&Store{place: place{home: home}}).file(), func(text []byte) ([]byte, error) {
			var files map[string][]byte
			if err := json.Unmarshal(text, &files); err != nil {
				return nil, err
			}
			for _, name := range sources {
				if files[name] != nil {
					files[name] = moved(files[name])
				}
			}
			return json.Marshal(files)
		}),
	)
}

// rewrite passes over a file that the broker would not read either.
func rewrite(name string, edit func([]byte) ([]byte, error)) error {
	before, err := statefile.Read(name, 2*maxBytes)
	if err != nil {
		return nil
	}
	after, err := edit(before)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	return statefile.Write(name, after)
}
