package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/swap"
	"github.com/factotum/factotum/internal/amount"
)

// Undo takes back an applied draft, all of it or none, and returns the paths
// that changed. It refuses if any of them has changed since.
func (w *Workspace) Undo(task string) ([]string, error) {
	w.swapping.Lock()
	defer w.swapping.Unlock()
	r, err := w.undoable(task)
	if err != nil {
		return nil, err
	}
	moves, changed, err := w.reverse(r)
	if err != nil {
		return nil, err
	}
	if len(changed) > 0 {
		slices.Sort(changed)
		return nil, api.Conflict("%s was not undone, because these have changed since: %s", r.task, amount.Some(changed, 20)).
			WithHint("Undo later tasks first, or put the files back as the task left them")
	}
	from := w.recordDir(r)
	r.undone = true
	if err := w.swap(moves, from, r); err != nil {
		return nil, fmt.Errorf("%s was not undone: %w", task, err)
	}
	w.dropOld(r)
	return paths(moves), nil
}

// FinishUndo is Undo for one that a crash may have cut short at any point.
func (w *Workspace) FinishUndo(task string) ([]string, error) {
	r, _ := w.record(task)
	if !r.undone {
		return w.Undo(task)
	}
	w.dropOld(r)
	paths, _ := w.Applied(task)
	return paths, nil
}

func (w *Workspace) dropOld(r record) {
	_ = os.RemoveAll(path.Join(w.recordDir(r), oldFolder)) // it only takes up room now
}

// UndoPlan says what Undo would do now.
func (w *Workspace) UndoPlan(task string) (api.UndoPlan, error) {
	w.swapping.Lock()
	defer w.swapping.Unlock()
	r, err := w.undoable(task)
	if err != nil {
		return api.UndoPlan{}, err
	}
	moves, changed, err := w.reverse(r)
	removing := func(m swap.Move) bool { return !m.New.Exists() }
	return api.UndoPlan{
		Removed:  append([]string{}, paths(slices.DeleteFunc(slices.Clone(moves), func(m swap.Move) bool { return !removing(m) }))...),
		Restored: append([]string{}, paths(slices.DeleteFunc(moves, removing))...),
		Changed:  append([]string{}, changed...),
	}, err
}

func (w *Workspace) undoable(task string) (record, error) {
	r, ok := w.record(task)
	if !ok {
		return r, api.NotFound("no changes of %s were applied, so there is nothing to undo", task)
	}
	if r.undone {
		return r, api.Conflict("%s has already been undone", task)
	}
	return r, w.swapper.Recover()
}

// reverse returns the moves that undo a record, and the paths that have changed since.
func (w *Workspace) reverse(r record) (moves []swap.Move, changed []string, err error) {
	_, applied, err := swap.ReadMoves(w.movesFile(r))
	if err != nil {
		return nil, nil, unreadRecord(r, err)
	}
	known := map[string]bool{}
	for _, m := range applied {
		known[m.Path] = true
	}
	leaving := map[string]bool{}
	for i, m := range slices.Backward(applied) {
		same, err := m.New.IsAt(w.abs(m.Path))
		if err != nil {
			return nil, nil, failed("check", m.Path, err)
		}
		if !same && w.has(m.Path, m.Old) {
			continue // the owner has already put it back
		}
		inUse := same && m.New.IsDir() && !m.Old.IsDir() && w.holdsMore(m.Path, leaving)
		if inUse && !m.Old.Exists() {
			continue // the folder stays, for what was put in it since
		}
		if leaving[m.Path] = true; !same || inUse || !known[path.Dir(m.Path)] && !w.isFolder(path.Dir(m.Path)) {
			changed = append(changed, spell(m.Path, m.New))
		}
		moves = append(moves, swap.Move{Path: m.Path, Old: m.New, New: m.Old, Source: oldFile(w.recordDir(r), i)})
	}
	slices.Reverse(moves)
	return moves, changed, nil
}

func (w *Workspace) holdsMore(key string, leaving map[string]bool) bool {
	entries, err := nolink.ReadDir(w.abs(key))
	return err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !leaving[path.Join(key, e.Name())] })
}

func (w *Workspace) has(key string, v content.Version) bool {
	same, _ := v.IsAt(w.abs(key))
	return same
}

func (w *Workspace) isFolder(key string) bool {
	info, err := nolink.Lstat(w.abs(key))
	return err == nil && info.IsDir()
}
