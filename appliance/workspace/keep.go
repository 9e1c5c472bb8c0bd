package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Format is the version of all that the package keeps on disk.
const Format = format

// Hold runs a function while no apply or undo is under way.
func (w *Workspace) Hold(do func() error) error {
	w.swapping.Lock()
	defer w.swapping.Unlock()
	if err := w.swapper.Recover(); err != nil {
		return err
	}
	return do()
}

// Prune gives up the undo of the applies before a time, and of those that do
// not fit in the room that later ones leave. It spares the latest, and those of the tasks that
// keep names. A record's empty folder stays, to say that its task was applied.
func (w *Workspace) Prune(before time.Time, room int64, keep func(task string) bool) (err error) {
	w.mu.Lock()
	records := slices.SortedFunc(maps.Values(w.history), func(a, b record) int { return b.number - a.number })
	w.mu.Unlock()
	for _, r := range records {
		dir := w.recordDir(r)
		moves, errMoves := os.Lstat(w.movesFile(r))
		size := folderSize(path.Join(dir, oldFolder))
		if errMoves == nil && size <= room && moves.ModTime().After(before) {
			room -= size
			continue
		}
		if errMoves != nil && !occupied(path.Join(dir, oldFolder)) || keep(r.task) {
			continue
		}
		err = errors.Join(err, w.Hold(func() error {
			if latest, _ := w.Latest(); latest == r.task {
				return nil
			}
			// The list goes first: without it, nothing asks for the files.
			if err := nolink.RemoveAll(path.Join(dir, movesName)); err != nil {
				return err
			}
			return nolink.RemoveAll(path.Join(dir, oldFolder))
		}))
	}
	return err
}

func folderSize(dir string) (size int64) {
	entries, _ := os.ReadDir(dir) // one that is gone takes no room
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

// unreadRecord says why a record's moves could not be read.
func unreadRecord(r record, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return api.Conflict("%s can no longer be undone, as its undo data was pruned", r.task).
			WithHint("Keep.UndoDays and Keep.UndoMiB in config.json say how much is kept")
	}
	return failed("read the record of", r.task, err)
}
