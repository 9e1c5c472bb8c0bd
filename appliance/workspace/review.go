package workspace

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/content"
)

// Manifest is what a draft would change.
type Manifest struct {
	// ID follows from the content of the changed paths, in the draft and in the workspace.
	ID      string
	Changes []api.Change
}

// Changed reports whether the draft has anything to review.
func (d *Draft) Changed() (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	steps, err := d.plan()
	return len(steps) > 0, err
}

// Seal describes the draft as it is now. The task can go on working on it.
func (d *Draft) Seal() (Manifest, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	steps, err := d.plan()
	if err != nil {
		return Manifest{}, err
	}
	manifest := Manifest{ID: identify(steps)}
	differ := newDiffer()
	for _, s := range steps {
		if s.theirs.Exists() && s.mine.Exists() && s.theirs.IsDir() != s.mine.IsDir() {
			// A file and a folder are spelled apart, so each gets its line.
			if s.target == s.key {
				manifest.Changes = append(manifest.Changes, d.show(step{key: s.key, theirs: s.theirs}, differ))
			}
			s.theirs = content.Version{}
		}
		manifest.Changes = append(manifest.Changes, d.show(s, differ))
	}
	return manifest, nil
}

func (d *Draft) show(s step, differ *differ) api.Change {
	c := api.Change{Path: spell(s.key, s.mine), Kind: api.Modified, Size: s.mine.Size, Conflict: s.conflict}
	switch {
	case !s.mine.Exists():
		c.Path, c.Kind, c.Size = spell(s.key, s.theirs), api.Deleted, s.theirs.Size
	case !s.theirs.Exists():
		c.Kind = api.Added
	}
	if s.mine.Exists() && s.conflict == "" {
		c.Path = spell(s.target, s.mine)
	}
	notes := []string{d.linkNote(s), modeNote(s)}
	if (s.theirs.IsFile() || s.mine.IsFile()) && s.theirs.Sum != s.mine.Sum {
		var note string
		c.Diff, note = differ.diff(c.Path, side{d.w.abs(s.key), s.theirs}, side{d.own(s.key), s.mine})
		notes = append(notes, note)
	}
	c.Note = joinNotes(notes...)
	return c
}

func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

func (d *Draft) linkNote(s step) string {
	var notes []string
	if s.mine.IsLink() {
		note := "link to " + s.mine.Sum
		if _, err := d.resolve(s.key, followLast|lenient); err == errEscapes { //nolint:errorlint // resolve does not wrap
			note += ", which is outside the workspace"
		}
		notes = append(notes, note)
	}
	if s.theirs.IsLink() {
		notes = append(notes, "was a link to "+s.theirs.Sum)
	}
	return joinNotes(notes...)
}

func modeNote(s step) string {
	switch {
	case !s.mine.Exists() || s.mine.IsLink():
		return ""
	case s.theirs.Exists() && !s.theirs.IsLink() && s.theirs.Mode != s.mine.Mode:
		return fmt.Sprintf("mode %v becomes %v", s.theirs.Mode, s.mine.Mode)
	case !s.theirs.IsFile() && s.mine.IsFile() && s.mine.Mode&0o111 != 0:
		return "executable"
	}
	return ""
}

func label(prefix, name string, v content.Version) string {
	if !v.IsFile() {
		return "/dev/null"
	}
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		return fmt.Sprintf("%q", path.Join(prefix, name)) // a line break would forge a line of the diff
	}
	return path.Join(prefix, name)
}
