package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// Relocate has the settings of a home's copy mean the copy where they named the
// original. Old paths and new ones come in pairs. What was barred stays so in both places.
func Relocate(home Home, oldNew ...string) error {
	moved := func(name string) string {
		expanded, _ := expand(name, "") // one that fails lies in no home
		for pair := range slices.Chunk(oldNew, 2) {
			if rest, ok := strings.CutPrefix(filepath.Clean(expanded)+"/", pair[0]+"/"); ok && pair[0] != pair[1] {
				return filepath.Join(pair[1], rest)
			}
		}
		return name
	}
	widen := func(paths *[]string) (grown bool) {
		for _, name := range *paths {
			if now := moved(name); !slices.Contains(*paths, now) {
				*paths, grown = append(*paths, now), true
			}
		}
		return grown
	}
	s := Open(home)
	_, _ = s.Current() // with a mistake in the file, these are the last good settings
	var errs []error
	if widen(&s.held.Narrowed.Security.BlacklistedPaths) {
		errs = append(errs, s.save(s.held))
	}
	own := s.settings
	if widen(&own.Security.BlacklistedPaths) {
		errs = append(errs, s.Set("Security.BlacklistedPaths", own.Security.BlacklistedPaths))
	}
	if image := moved(own.Container.Image); image != own.Container.Image {
		errs = append(errs, s.Set("Container.Image", image))
	}
	return errors.Join(errs...)
}
