package repository

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Head is the name of the ref that says what is checked out.
const Head = "HEAD"

// Refs gives each ref's value by its name: a hash, or "ref: " and another name.
type Refs map[string]string

// Refs reads all the refs, and Head.
func (r Repository) Refs() (Refs, error) {
	packed, err := r.read(r.git("packed-refs"), mostTable/4)
	if err != nil {
		return nil, err
	}
	refs := Refs{}
	for line := range strings.Lines(string(packed)) {
		if hash, name, ok := strings.Cut(strings.TrimSpace(line), " "); ok && hash != "#" {
			refs[name] = hash
		}
	}
	return refs, errors.Join(r.readRef(refs, Head), r.readRefs(refs, "refs"))
}

func (r Repository) readRef(refs Refs, name string) error {
	const most = 1 << 10
	data, err := r.read(r.git(name), most)
	if data != nil {
		refs[name] = cmp.Or(strings.TrimSpace(string(data)), "nothing")
	}
	return err
}

func (r Repository) readRefs(refs Refs, folder string) error {
	entries, err := r.List(r.git(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, e := range entries {
		read := r.readRef
		if e.IsDir() {
			read = r.readRefs
		}
		if err := read(refs, folder+"/"+e.Name()); err != nil {
			return err
		}
	}
	return err
}

// Hashes returns the values that are hashes, sorted.
func (refs Refs) Hashes() []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(maps.Values(refs))), func(value string) bool { return !plumbing.IsHash(value) })
}

// History reads commits from the first of some repositories that has them.
type History struct {
	stores  []*objects
	commits map[string]*Commit // nil for those that cannot be read
}

// NewHistory returns a history that the caller must close.
func NewHistory(repositories ...Repository) *History {
	h := &History{commits: map[string]*Commit{}}
	for _, r := range repositories {
		h.stores = append(h.stores, &objects{Repository: r})
	}
	return h
}

// Close closes the packs.
func (h *History) Close() {
	for _, store := range h.stores {
		store.close()
	}
}

// commit follows a tag to its commit.
func (h *History) commit(hash string) *Commit {
	c, known := h.commits[hash]
	if known || !plumbing.IsHash(hash) {
		return c
	}
	for _, store := range h.stores {
		kind, data, err := store.get(plumbing.NewHash(hash))
		if err != nil {
			continue
		}
		if first, _, _ := strings.Cut(string(data), "\n"); kind == plumbing.TagObject {
			c = h.commit(strings.Clone(strings.TrimPrefix(first, "object ")))
		} else if kind == plumbing.CommitObject {
			c = parseCommit(hash, data)
		}
		break
	}
	h.commits[hash] = c
	return c
}

// mostSteps bounds one walk.
const mostSteps = 20_000

// Between returns the commits that a tip has and some others lack, newest first.
// They are not whole if some could not be read, as in a shallow clone, or if
// there are too many. Like git, it trusts dates to know where to stop: false
// ones can make old commits seem new, but can hide none.
func (h *History) Between(tip string, others []string) (commits []*Commit, whole bool) {
	w := walk{History: h, old: map[*Commit]bool{}}
	for _, hash := range others {
		w.push(hash, true)
	}
	w.push(tip, false)
	oldest := int64(math.MaxInt64)
	for steps := 0; len(w.queue) > 0 && steps < mostSteps; steps++ {
		next := w.queue[len(w.queue)-1]
		if w.fresh == 0 && next.time < oldest {
			break
		}
		if w.queue = w.queue[:len(w.queue)-1]; !next.old {
			w.fresh--
			commits, oldest = append(commits, next.Commit), min(oldest, next.time)
		}
		for _, parent := range next.parents {
			w.push(parent, w.old[next.Commit])
		}
	}
	commits = slices.DeleteFunc(commits, func(c *Commit) bool { return w.old[c] })
	torn := func(c *Commit) bool {
		return slices.ContainsFunc(c.parents, func(hash string) bool { return h.commits[hash] == nil })
	}
	return commits, w.fresh == 0 && h.commit(tip) != nil && !slices.ContainsFunc(commits, torn)
}

type walk struct {
	*History
	// old says of each commit that was seen whether one of the others has it.
	old   map[*Commit]bool
	queue []queued // oldest first
	fresh int      // how many in the queue were not old when they joined it
}

type queued struct {
	*Commit
	old bool
}

func (w *walk) push(hash string, old bool) {
	if len(w.queue) > 2*mostSteps && old {
		return
	}
	c := w.commit(hash)
	if was, seen := w.old[c]; c == nil || seen && (was || !old) {
		return
	}
	if w.old[c] = old; !old {
		w.fresh++
	}
	at, _ := slices.BinarySearchFunc(w.queue, c.time, func(q queued, time int64) int { return cmp.Compare(q.time, time) })
	w.queue = slices.Insert(w.queue, at, queued{c, old})
}
