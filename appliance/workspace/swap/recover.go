package swap

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Recover finishes or takes back a swap that was cut short.
func (s *Swapper) Recover() error {
	j, err := readJournal(s.Journal)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return s.settle(j)
}

// settle can itself be cut short and run again.
func (s *Swapper) settle(j journal) error {
	if !exists(j.record) {
		err := s.do(
			func() error { return s.each(slices.Backward(j.moves), Move.withdraw) },
			func() error { return s.each(slices.All(j.moves), Move.restore) },
		)
		if err != nil {
			return fmt.Errorf("a change that was cut short could not be taken back: %w", err)
		}
	}
	return s.do(
		func() error { return s.each(slices.All(j.moves), Move.tidy) },
		func() error { return SyncAll(j.folders()) },
		func() error { return nolink.RemoveAll(s.Journal) },
		// A journal that came back could take back a later swap's work.
		func() error { return nolink.Sync(path.Dir(s.Journal)) },
	)
}

// withdraw removes a new version, unless the owner has worked on it since.
func (m Move) withdraw() error {
	if !m.New.Exists() || m.chmods() || exists(m.fresh) || m.Old.Exists() && !exists(m.aside) {
		return nil
	}
	if ours, err := isOnly(m.New, m.Path); !ours {
		return err
	}
	return nolink.Remove(m.Path)
}

// restore puts an old version back, or beside whatever has taken its place.
func (m Move) restore() error {
	if m.chmods() {
		if changed, err := m.New.IsAt(m.Path); !changed {
			return err
		}
		return nolink.Chmod(m.Path, m.Old.Mode)
	}
	if !exists(m.aside) {
		return nil
	}
	to := m.Path
	if parent, err := nolink.Lstat(path.Dir(to)); err != nil || !parent.IsDir() {
		to = path.Join(path.Dir(m.aside), path.Base(to))
	}
	if exists(to) {
		to = Beside(to, "recovered", m.Old.IsDir(), exists)
	}
	return nolink.Rename(m.aside, to)
}

// tidy never fails: a stray temporary file must not block every later swap.
func (m Move) tidy() error {
	_ = nolink.Remove(m.fresh)
	_ = nolink.Remove(m.aside)
	return nil
}

// Beside returns a free name next to a path, such as "report (label).md".
func Beside(name, label string, folder bool, taken func(string) bool) string {
	dir, stem := path.Split(name)
	extension := path.Ext(stem)
	if folder || extension == stem || len(extension) > 16 {
		extension = ""
	}
	stem = strings.TrimSuffix(stem, extension)
	if longest := 200; len(stem) > longest { // a name has at most 255 bytes
		stem = strings.ToValidUTF8(stem[:longest], "")
	}
	name = fmt.Sprintf("%s%s (%s)%s", dir, stem, label, extension)
	for n := 2; taken(name) && n < 1000; n++ {
		name = fmt.Sprintf("%s%s (%s %d)%s", dir, stem, label, n, extension)
	}
	return name
}

// SyncAll makes those of the paths that exist durable. It syncs several at a
// time, which lets the file system share its waits for the disk.
func SyncAll(names []string) error {
	errs := make([]error, min(len(names), 32))
	var group sync.WaitGroup
	for worker := range errs {
		group.Go(func() {
			for i := worker; i < len(names) && errs[worker] == nil; i += len(errs) {
				if err := nolink.Sync(names[i]); !nolink.Missing(err) {
					errs[worker] = err
				}
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}
