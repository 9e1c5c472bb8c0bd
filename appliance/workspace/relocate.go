package workspace

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/swap"
)

// Relocate fits a copy of the drafts and undo data to its new place. Keys that
// lay in one folder now lie in another, so that neither applying nor undoing
// touches the original. The copy's own files are in root and state.
func Relocate(root, state, from, to string) error {
	w := &Workspace{root: root, state: state, drafts: map[string]*Draft{}}
	moved := func(key string) string {
		if rest, ok := strings.CutPrefix(key, from+"/"); ok {
			return to + "/" + rest
		}
		return key
	}
	return errors.Join(
		eachFolder(w.historyDir(), func(dir string) error { return relocateMoves(path.Join(dir, movesName), moved) }),
		eachFolder(w.draftsDir(), func(dir string) error {
			d := w.Draft(path.Base(dir))
			return errors.Join(d.relocateMarks(moved, to), d.relocateOwn(from, to))
		}),
	)
}

func eachFolder(parent string, do func(dir string) error) error {
	entries, err := nolink.ReadDir(parent)
	if nolink.Missing(err) {
		return nil
	}
	for _, e := range entries {
		if e.IsDir() {
			err = errors.Join(err, do(path.Join(parent, e.Name())))
		}
	}
	return err
}

func relocateMoves(file string, moved func(string) string) error {
	info, err := nolink.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil // it was pruned
	}
	title, moves, _ := swap.ReadMoves(file) // undo tells of a damaged one
	changed := false
	for i, m := range moves {
		moves[i].Path = moved(m.Path)
		changed = changed || moves[i].Path != m.Path
	}
	if !changed {
		return nil
	}
	return errors.Join(swap.WriteMoves(file, title, moves), nolink.Chtimes(file, time.Time{}, info.ModTime()))
}

// relocateMarks also renews the stamps of large files, whose copies have other inodes.
func (d *Draft) relocateMarks(moved func(string) string, to string) error {
	if info, err := nolink.Lstat(d.logFile()); err != nil || !info.Mode().IsRegular() {
		return nil // it has no marks
	}
	if err := d.load(); err != nil {
		return err
	}
	var log []byte
	for key, m := range d.marks {
		if !path.IsAbs(key) {
			m.base, m.copied = restamp(m.base, d.w.abs(key)), restamp(m.copied, d.w.abs(key))
		} else if api.Within(to, key) {
			continue // with a mark, a folder that relocateOwn makes would change the real one's mode
		}
		log = fmt.Appendf(log, "\n"+markFormat, moved(key), m.gone, m.base, m.copied)
	}
	return statefile.Write(d.logFile(), log)
}

func restamp(v content.Version, name string) content.Version {
	stamped, _, _ := strings.Cut(v.Sum, "/")
	if !v.IsFile() || stamped == v.Sum {
		return v
	}
	if now, _ := content.Glance(name); now.Mode == v.Mode && now.Size == v.Size && strings.HasPrefix(now.Sum, stamped+"/") {
		return now
	}
	return v
}

// relocateOwn moves the task's versions, and drops the folders that only led to them.
func (d *Draft) relocateOwn(from, to string) error {
	layer := path.Join(d.dir, outsideLayer)
	old, next, work := layer+path.Clean("/"+from), layer+to, path.Join(d.dir, "relocating")
	if from == to || !occupied(old) {
		return nil
	}
	if err := nolink.Rename(old, work); err != nil {
		return err
	}
	for dir := path.Dir(old); len(dir) > len(layer) && nolink.Remove(dir) == nil; {
		dir = path.Dir(dir)
	}
	return errors.Join(nolink.MkdirAll(path.Dir(next)), nolink.Rename(work, next))
}
