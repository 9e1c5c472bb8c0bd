// Package swap changes many paths as one, across file systems and crashes.
//
// It first writes each new version under a temporary name near its place, then
// renames the old versions aside and the new ones in. Going back takes only
// renames and removals, so it works on a full disk too.
package swap

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Prefix starts the name of every temporary file.
const Prefix = ".factotum-swap-"

// ErrChanged says that a path does not have the version that its move expects.
var ErrChanged = errors.New("the files have changed since the review")

// Move takes one path from a version to a different one.
type Move struct {
	Path     string
	Old, New content.Version
	// Source holds the content of a New that is a file.
	Source string

	fresh, aside string // the temporary names of New and Old
}

// chmods reports whether the move changes only the mode of a folder.
func (m Move) chmods() bool { return m.Old.IsDir() && m.New.IsDir() }

// Swapper runs one swap at a time.
type Swapper struct {
	// Journal is the file that describes a swap while it lasts.
	Journal string
	// Checkpoint, if set, is called between any two changes to the disk.
	// Tests crash and fail there.
	Checkpoint func() error
}

// Run makes all the moves or none, folders being listed before their entries.
// The swap takes effect by renaming the caller's own record from one name to
// another, so that the two never disagree.
func (s *Swapper) Run(moves []Move, from, to string) error {
	if err := s.Recover(); err != nil {
		return err
	}
	j := journal{token: rand.Text()[:8], record: to, moves: slices.Clone(moves)}
	j.nameTemporaries()
	err := s.do(
		func() error { return j.write(s.Journal) },
		func() error { return s.each(slices.All(j.moves), Move.prepare) },
		func() error { return SyncAll(j.freshFiles()) },
		func() error { return s.each(slices.Backward(j.moves), Move.clear) },
		func() error { return s.each(slices.All(j.moves), s.place) },
		func() error { return SyncAll(j.folders()) },
		func() error { return commit(from, to) },
	)
	if settled := s.settle(j); err != nil {
		return errors.Join(err, settled)
	}
	return nil // what is left to tidy waits for the next Recover
}

func (m Move) prepare() error {
	switch {
	case !m.New.Exists() || m.chmods():
		return nil
	case !m.New.IsFile():
		return m.New.Make(m.fresh)
	}
	copied, err := content.Copy(m.Source, m.fresh)
	if err == nil && (copied.Sum != m.New.Sum || copied.Size != m.New.Size) {
		return ErrChanged
	}
	if err == nil && copied.Mode != m.New.Mode {
		return nolink.Chmod(m.fresh, m.New.Mode)
	}
	return err
}

// clear takes away what is deleted, and folders that give way to something else.
func (m Move) clear() error {
	if !m.New.Exists() || m.Old.IsDir() && !m.chmods() {
		return m.setAside()
	}
	return nil
}

func (s *Swapper) place(m Move) error {
	switch {
	case !m.New.Exists():
		return nil
	case m.chmods():
		return nolink.Chmod(m.Path, m.New.Mode)
	case m.Old.Exists() && !m.Old.IsDir():
		if err := s.do(m.setAside); err != nil {
			return err
		}
	}
	return s.do(func() error {
		if exists(m.Path) {
			return ErrChanged
		}
		return nolink.Rename(m.fresh, m.Path)
	})
}

// setAside looks at the old version after moving it, when nobody can open it
// by its name any more.
func (m Move) setAside() error {
	if err := nolink.Rename(m.Path, m.aside); err != nil {
		return err
	}
	same, err := isOnly(m.Old, m.aside)
	if err == nil && !same {
		return ErrChanged
	}
	return err
}

// isOnly reports whether a path has a version and, if it is a folder, no entries.
func isOnly(v content.Version, name string) (bool, error) {
	if same, err := v.IsAt(name); !same || !v.IsDir() {
		return same, err
	}
	entries, err := nolink.ReadDir(name)
	return len(entries) == 0, err
}

func commit(from, to string) error {
	if err := nolink.Rename(from, to); err != nil {
		return err
	}
	if err := nolink.Sync(path.Dir(to)); err != nil {
		return errors.Join(err, nolink.Rename(to, from))
	}
	return nil
}

func exists(name string) bool {
	_, err := nolink.Lstat(name)
	return !nolink.Missing(err)
}

func (s *Swapper) do(steps ...func() error) error {
	for _, step := range steps {
		if s.Checkpoint != nil {
			if err := s.Checkpoint(); err != nil {
				return err
			}
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (s *Swapper) each(moves func(func(int, Move) bool), step func(Move) error) error {
	for _, m := range moves {
		if err := s.do(func() error { return step(m) }); err != nil {
			if inner, ok := errors.AsType[*fs.PathError](err); ok {
				err = inner.Err // its path is a temporary one
			}
			return fmt.Errorf("%s: %w", m.Path, err)
		}
	}
	return nil
}
