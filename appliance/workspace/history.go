package workspace

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/factotum/factotum/appliance/workspace/swap"
)

// record says that a task was applied. The name of its folder holds all of
// it, so one rename changes it and one listing reads the whole history.
type record struct {
	number int
	task   string
	undone bool
}

// What a record's folder holds, and how its name ends once it is undone.
const (
	movesName    = "moves"
	oldFolder    = "old"
	undoneSuffix = ".undone"
)

func (w *Workspace) historyDir() string        { return path.Join(w.state, "applied") }
func (w *Workspace) pendingDir() string        { return path.Join(w.historyDir(), "pending") }
func (w *Workspace) movesFile(r record) string { return path.Join(w.recordDir(r), movesName) }

func oldFile(dir string, move int) string { return path.Join(dir, oldFolder, strconv.Itoa(move)) }

func (w *Workspace) recordDir(r record) string {
	dir := fmt.Sprintf("%s/%08d.%s", w.historyDir(), r.number, r.task)
	if r.undone {
		dir += undoneSuffix
	}
	return dir
}

func (w *Workspace) loadHistory() error {
	entries, err := os.ReadDir(w.historyDir())
	for _, e := range entries {
		name, undone := strings.CutSuffix(e.Name(), undoneSuffix)
		digits, task, _ := strings.Cut(name, ".")
		if number, err := strconv.Atoi(digits); err == nil {
			w.history[task] = record{number, task, undone}
		}
	}
	return errors.Join(err, os.RemoveAll(w.pendingDir()))
}

func (w *Workspace) record(task string) (record, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r, ok := w.history[task]
	return r, ok
}

func (w *Workspace) nextRecord(task string) record {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := record{number: 1, task: task}
	for _, r := range w.history {
		next.number = max(next.number, r.number+1)
	}
	return next
}

// Applied reports whether a task's draft was ever applied, and to which paths.
func (w *Workspace) Applied(task string) ([]string, bool) {
	r, ok := w.record(task)
	if !ok {
		return nil, false
	}
	_, moves, _ := swap.ReadMoves(w.movesFile(r)) // it happened, even if the list is lost
	return paths(moves), true
}

// NoTask starts the name of a draft that is the broker's own. Alone, it names
// one that is only read, and so keeps no marks.
const NoTask = "own"

// Latest returns the task that was applied last and is not undone.
func (w *Workspace) Latest() (task string, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var latest record
	for _, r := range w.history {
		if !r.undone && !strings.HasPrefix(r.task, NoTask) && r.number > latest.number {
			latest = r
		}
	}
	return latest.task, latest.number > 0
}
