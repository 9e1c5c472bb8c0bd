package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/repository"
	"github.com/factotum/factotum/internal/amount"
)

// digest shortens a review, by letting one line stand for several steps. It
// has no bearing on what is applied.
type digest struct {
	d     *Draft
	steps []step // sorted by key
	// open holds the steps that no line stands for yet, and that one may.
	open map[string]step
	// taken holds the keys of those that one does.
	taken map[string]bool
	// moves holds the step that deletes a moved path, by its new key.
	moves map[string]origin

	history      []api.Change
	folds        map[fold][]step
	budget       *repository.Budget
	repositories map[string]*checkout // by each folder that was asked about
}

// fold is a line for many steps in a folder.
type fold struct {
	folder, what string
	heed         bool
}

func (d *Draft) digest(steps []step) *digest {
	g := &digest{
		d: d, steps: steps, open: map[string]step{}, taken: map[string]bool{}, moves: map[string]origin{},
		folds: map[fold][]step{}, budget: repository.NewBudget(), repositories: map[string]*checkout{},
	}
	for _, s := range steps {
		// Policy judges the lines, so each path that it could object to keeps its own.
		if g.ordinary(s) && !policy.Governs(spell(s.key, s.either())) {
			g.open[s.key] = s
		}
	}
	g.findMoves()
	g.foldStorage()
	g.foldIgnored()
	return g
}

func (g *digest) ordinary(s step) bool {
	return s.conflict == "" && s.target == s.key && g.d.w.inView(s.key) != "" && g.d.w.mayWrite(s.key) == nil &&
		(s.added() || s.deleted() || s.mine.Mode.Type() == s.theirs.Mode.Type())
}

func (g *digest) take(s step) {
	delete(g.open, s.key)
	g.taken[s.key] = true
}

func (g *digest) fold(f fold, steps ...step) {
	for _, s := range steps {
		g.take(s)
	}
	g.folds[f] = append(g.folds[f], steps...)
}

// remaining yields the open steps, in order.
func (g *digest) remaining(yield func(step) bool) {
	for _, s := range g.steps {
		if _, open := g.open[s.key]; open && !yield(s) {
			return
		}
	}
}

// folded returns the lines of the folds.
func (g *digest) folded() (changes []api.Change) {
	for _, f := range slices.SortedFunc(maps.Keys(g.folds), func(a, b fold) int {
		return cmp.Or(strings.Compare(a.folder, b.folder), strings.Compare(a.what, b.what))
	}) {
		changes = append(changes, f.line(g.folds[f]))
	}
	return changes
}

func (f fold) line(steps []step) api.Change {
	c := api.Change{Path: f.folder + "/", Kind: api.Folded, Heed: f.heed}
	var list strings.Builder
	counts := map[api.ChangeKind]int{}
	signs := map[api.ChangeKind]string{api.Added: "+", api.Modified: "~", api.Deleted: "-"}
	for _, s := range steps {
		v := s.either()
		fmt.Fprintln(&list, signs[s.kind()], oneLine(spell(s.key, v)))
		if !v.IsDir() {
			c.Count, c.Size = c.Count+1, c.Size+v.Size
			counts[s.kind()]++
		}
	}
	var parts []string
	for _, kind := range []api.ChangeKind{api.Added, api.Modified, api.Deleted} {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprint(amount.Of(counts[kind], "file"), " ", kind))
		}
	}
	if c.Diff, c.Note = list.String(), f.what; c.Count > 0 {
		c.Note = fmt.Sprintf("%s: %s, %s", f.what, strings.Join(parts, ", "), amount.Size(c.Size))
	}
	return c
}

// ownersFiles and tasksFiles are the two sides of a review, for a caller that
// holds the draft's lock. Reading them leaves no mark.
type (
	ownersFiles struct{ d *Draft }
	tasksFiles  struct{ d *Draft }
)

func (o ownersFiles) Open(key string) (*os.File, error) {
	if o.d.hidden(key) {
		return nil, syscall.ENOENT
	}
	return nolink.OpenFile(o.d.w.abs(key), os.O_RDONLY, 0)
}

func (o ownersFiles) List(key string) ([]fs.DirEntry, error) { return nolink.ReadDir(o.d.w.abs(key)) }

func (t tasksFiles) Open(key string) (*os.File, error) {
	e, err := t.d.resolve(key, exact)
	if err != nil {
		return nil, err
	}
	return peek(e)
}

func (t tasksFiles) List(key string) ([]fs.DirEntry, error) {
	e, err := t.d.resolve(key, exact)
	if err != nil {
		return nil, err
	}
	return t.d.list(e)
}

// sides returns the owner's and the task's version of the repository at a key.
func (g *digest) sides(root string) (before, after repository.Repository) {
	return repository.Repository{Files: ownersFiles{g.d}, Root: root, Budget: g.budget},
		repository.Repository{Files: tasksFiles{g.d}, Root: root, Budget: g.budget}
}

// inGit splits a key at its first folder named .git.
func inGit(key string) (root, name string, ok bool) {
	i := strings.Index("/"+key+"/", "/.git/")
	if i < 0 {
		return "", "", false
	}
	return path.Clean(key[:i]), strings.TrimPrefix(key[i+len(".git"):], "/"), true
}
