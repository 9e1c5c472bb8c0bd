package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/statefile"
)

// Store holds the set that the owner last trusted. No edit on disk changes it.
type Store struct {
	place
	trusted atomic.Pointer[Set]
}

// Open loads the trusted set. Without it nothing may run, so a fault is an error.
func Open(home config.Home) (*Store, error) {
	s := &Store{place: place{home, home.Workspace()}}
	var files map[string][]byte
	text, err := statefile.Read(s.file(), 2*maxBytes)
	if err == nil {
		err = json.Unmarshal(text, &files)
	}
	set := &Set{}
	if err == nil {
		set, err = s.newSet(files)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the trusted hooks cannot be loaded from %s: %w", s.file(), err)
	}
	s.trusted.Store(set)
	return s, nil
}

func (s *Store) file() string { return s.home.State("hooks.trusted.json") }

// Trusted returns the hooks in force.
func (s *Store) Trusted() *Set { return s.trusted.Load() }

// Offer is the hooks as they are on disk, and how they differ from those in force.
type Offer struct {
	*Set
	// Changes name the hooks that would come and go.
	Changes []string
	Diffs   []api.Change
}

// Offer reads the hooks on disk.
func (s *Store) Offer(blacklisted func(path string) bool) (Offer, error) {
	now := s.Trusted()
	next, err := s.read(blacklisted)
	if err != nil {
		return Offer{}, err
	}
	o := Offer{Set: next}
	for _, name := range names(now, next) {
		if before, after := now.Files[name], next.Files[name]; !bytes.Equal(before, after) || (before == nil) != (after == nil) {
			o.Diffs = append(o.Diffs, diff(s.original(name), before, after))
		}
	}
	if len(o.Diffs) > 0 {
		o.Changes = append(onlyIn(now, next, "a hook goes: "), onlyIn(next, now, "a hook runs ")...)
	}
	return o, nil
}

// Trust puts an offer in force.
func (s *Store) Trust(o Offer) error {
	text, err := json.Marshal(o.Files)
	if err == nil {
		err = statefile.Write(s.file(), text)
	}
	if err == nil {
		s.trusted.Store(o.Set)
	}
	return err
}

func onlyIn(a, b *Set, lead string) (lines []string) {
	for _, h := range a.Hooks {
		if !slices.ContainsFunc(b.Hooks, func(o Hook) bool { return o.Event == h.Event && o.Command == h.Command && o.matcher == h.matcher }) {
			lines = append(lines, lead+h.String())
		}
	}
	return lines
}

func diff(path string, before, after []byte) api.Change {
	c := api.Change{Path: path, Kind: api.Modified, Size: int64(len(after))}
	switch {
	case before == nil:
		c.Kind = api.Added
	case after == nil:
		c.Kind = api.Deleted
	}
	if utf8.Valid(before) && utf8.Valid(after) {
		c.Diff = udiff.Unified("trusted", "now", string(before), string(after))
	} else {
		c.Note = "not UTF-8 text, so it cannot be shown"
	}
	return c
}
