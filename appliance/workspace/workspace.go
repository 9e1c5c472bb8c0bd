// Package workspace gives each task a copy-on-write draft of the owner's files,
// and applies and undoes drafts. docs/drafts.md describes the format.
//
// Within the package, a key is a path as a review spells it: clean, free of
// links, and relative to the workspace unless it lies outside.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/swap"
)

// format is the version of all that the package keeps on disk.
const format = "1"

// scratchParent holds each task's scratch, in a folder named as taskID says.
const scratchParent = "tmp"

var taskID = regexp.MustCompile(`(?i)^task-[0-9a-v]{9}$`)

// Options say where a workspace is, and what bounds its drafts.
type Options struct {
	Root  string
	State string // the folder for drafts and for what undo needs
	// Hidden reports whether an absolute path is blacklisted now.
	Hidden func(abs string) bool
	// Quota returns how many bytes one task's draft and scratch may hold.
	Quota func() int64
}

// Workspace is the folder that tasks work on. One process has it at a time.
type Workspace struct {
	root, state string
	blacklisted func(string) bool
	quota       func() int64
	attached    atomic.Pointer[func() []api.Folder]

	// swapping lets one apply or undo run at a time. It is taken after a
	// draft's lock and before mu.
	swapping sync.Mutex
	swapper  swap.Swapper

	mu      sync.Mutex
	drafts  map[string]*Draft
	history map[string]record
}

// Open makes the workspace if it is missing, and finishes or takes back an
// apply or undo that was cut short.
func Open(o Options) (*Workspace, error) {
	w := &Workspace{blacklisted: o.Hidden, quota: o.Quota, drafts: map[string]*Draft{}, history: map[string]record{}}
	var err error
	if w.root, err = realFolder(o.Root); err != nil {
		return nil, err
	}
	if w.state, err = realFolder(o.State); err != nil {
		return nil, err
	}
	w.swapper.Journal = path.Join(w.state, "swap.journal")
	for _, step := range []func() error{w.prepareState, w.swapper.Recover, w.dropPartials, w.loadHistory, w.loadDrafts} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return w, nil
}

func realFolder(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(name, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

func (w *Workspace) prepareState() error {
	file := path.Join(w.state, "drafts.format")
	found, err := statefile.Read(file, 64)
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return err
	}
	if version := strings.TrimSpace(string(found)); !fresh && version != format {
		return fmt.Errorf("the drafts in %s have format %q, and this Factotum reads format %s; upgrade it", w.state, version, format)
	}
	if err := errors.Join(statefile.MakeDir(w.draftsDir()), statefile.MakeDir(w.historyDir())); err != nil || !fresh {
		return err
	}
	return statefile.Write(file, []byte(format+"\n"))
}

func (w *Workspace) draftsDir() string { return path.Join(w.state, "drafts") }

func (w *Workspace) loadDrafts() error {
	entries, err := os.ReadDir(w.draftsDir())
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), discardedSuffix) {
			err = errors.Join(err, nolink.RemoveAll(path.Join(w.draftsDir(), e.Name())))
		} else if e.IsDir() {
			err = errors.Join(err, w.Draft(e.Name()).load())
		}
	}
	return err
}

// Root returns the workspace's absolute path, with links followed.
func (w *Workspace) Root() string { return w.root }

// Draft returns a task's draft. It does not touch the disk.
func (w *Workspace) Draft(task string) *Draft {
	w.mu.Lock()
	defer w.mu.Unlock()
	d := w.drafts[task]
	if d == nil {
		d = &Draft{w: w, task: task, scratch: scratchParent + "/" + task, dir: w.draftsDir() + "/" + task}
		w.drafts[task] = d
	}
	return d
}

// Sweep removes the drafts and scratch of the tasks that keep does not name.
func (w *Workspace) Sweep(keep func(task string) bool) error {
	w.mu.Lock()
	drafts := slices.Collect(maps.Values(w.drafts))
	w.mu.Unlock()
	var errs []error
	for _, d := range drafts {
		if !keep(d.task) {
			errs = append(errs, d.Discard())
		}
	}
	entries, err := nolink.ReadDir(w.abs(scratchParent))
	if !nolink.Missing(err) {
		errs = append(errs, err)
	}
	for _, e := range entries {
		if taskID.MatchString(e.Name()) && !keep(e.Name()) {
			errs = append(errs, nolink.RemoveAll(path.Join(w.root, scratchParent, e.Name())))
		}
	}
	return errors.Join(errs...)
}

// abs returns where a key really lies.
func (w *Workspace) abs(key string) string {
	if path.IsAbs(key) {
		return key
	}
	return join(w.root, key)
}

// join is a quick path.Join for paths that are clean already.
func join(folder, name string) string {
	switch {
	case name == ".":
		return folder
	case folder == ".":
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// key is the inverse of abs.
func (w *Workspace) key(abs string) string {
	if !api.Within(abs, w.root) {
		return abs
	}
	return path.Join(".", abs[len(w.root):])
}
