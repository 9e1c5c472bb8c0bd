package homedir

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// A restore works within state/, which no task can read and which is on the
// home's disk even if the home is a mount point. The new home's name tells how
// far it has come, so the next start can go on from there.
const (
	unpacking = "restore.unpacking"
	clearing  = "restore.clearing" // the old home's entries are moving to outgoing
	filling   = "restore.filling"  // its own are moving into their place
	outgoing  = "restore.outgoing"
	// replaced starts the name that the old home has in the end.
	replaced = "replaced-"
)

// Staging is the folder in state/ that holds a backup's moment until that is written out.
const Staging = "backup.staging"

// Fixed reports whether a path in a home belongs to the place, and so is neither backed up nor replaced.
func Fixed(name string) bool {
	inState, ok := strings.CutPrefix(name, "state/")
	return name == "lost+found" || ok && slices.ContainsFunc([]string{"broker.", "restore.", replaced, Staging}, func(start string) bool {
		return strings.HasPrefix(inState, start)
	})
}

// Contents lists what a restore would replace.
func Contents(home config.Home) (names []string, err error) {
	for _, dir := range []string{".", "state"} {
		entries, err := os.ReadDir(filepath.Join(string(home), dir))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, err
		}
		for _, e := range entries {
			if name := path.Join(dir, e.Name()); name != "state" && !Fixed(name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

// Incoming is the place in which to make the home that Swap takes.
func Incoming(home config.Home) config.Home { return config.Home(home.State(unpacking)) }

// Swap puts the incoming home in place, or changes nothing. It returns the
// folder that now holds the old one, if that had anything.
func Swap(home config.Home) (aside string, err error) {
	s := &swap{home: home}
	if err = s.rename(string(Incoming(home)), home.State(clearing)); err == nil {
		err = s.exchange()
	}
	if err == nil {
		aside, err = s.finish()
	}
	if err != nil {
		return "", errors.Join(err, s.revert())
	}
	return aside, nil
}

// Recover removes what a backup or a restore that was cut short has left, and completes a swap that had begun.
func Recover(home config.Home) error {
	for _, name := range []string{unpacking, Staging} {
		_ = nolink.RemoveAll(home.State(name)) // it only takes up room
	}
	s := &swap{home: home}
	err := s.exchange()
	if err == nil {
		_, err = s.finish()
	}
	if err != nil {
		return fmt.Errorf("a restore that was cut short cannot be finished: %w", err)
	}
	return nil
}

// swap only renames, so it needs no room on the disk and can be taken back.
type swap struct {
	home config.Home
	done [][2]string
}

// checkpoint is called before each rename. Tests crash and fail there.
var checkpoint = func() error { return nil }

func (s *swap) exchange() error {
	if s.has(clearing) {
		if err := s.move(s.home, config.Home(s.home.State(outgoing))); err != nil {
			return err
		}
		if err := s.rename(s.home.State(clearing), s.home.State(filling)); err != nil {
			return err
		}
	}
	if !s.has(filling) {
		return nil
	}
	return s.move(config.Home(s.home.State(filling)), s.home)
}

// finish leaves a folder that is not empty where it is.
func (s *swap) finish() (aside string, err error) {
	for _, dir := range []string{filling, outgoing} {
		_, _ = os.Remove(s.home.State(dir, "state")), os.Remove(s.home.State(dir))
	}
	if !s.has(outgoing) {
		return "", nil
	}
	aside = s.home.State(replaced + time.Now().Format("2006-01-02-150405.000"))
	return aside, s.rename(s.home.State(outgoing), aside)
}

func (s *swap) has(name string) bool {
	_, err := os.Lstat(s.home.State(name))
	return err == nil
}

func (s *swap) move(from, to config.Home) error {
	names, err := Contents(from)
	err = errors.Join(err, os.MkdirAll(to.State(), 0o700))
	for _, name := range names {
		if err == nil {
			err = s.rename(filepath.Join(string(from), name), filepath.Join(string(to), name))
		}
	}
	return err
}

func (s *swap) rename(from, to string) error {
	if err := checkpoint(); err != nil {
		return err
	}
	if err := os.Rename(from, to); err != nil {
		return err
	}
	s.done = append(s.done, [2]string{from, to})
	return errors.Join(statefile.SyncDir(filepath.Dir(to)), statefile.SyncDir(filepath.Dir(from)))
}

// revert passes through the same states backwards, so a crash in it is recovered from like any other.
func (s *swap) revert() error {
	for _, renamed := range slices.Backward(s.done) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(renamed[0]), 0o700), os.Rename(renamed[1], renamed[0])); err != nil {
			return err
		}
	}
	_, err := s.finish()
	return err
}
