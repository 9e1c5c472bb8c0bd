package workspace

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/internal/amount"
)

// origin is where an added path came from.
type origin struct {
	step // that deletes it
	// files and size count what came along with a folder, unchanged.
	files int
	size  int64
	// along holds the old and the new keys of all that did.
	along []string
}

// findMoves pairs deletions with additions by their content, so that it does
// not matter how the task moved them.
func (g *digest) findMoves() {
	for _, pair := range g.alike() {
		if from, to, ok := g.movedFolder(pair[0].key, pair[1].key); ok {
			g.moveFolder(from, to)
		}
	}
	for _, pair := range g.alike() {
		g.move(pair[0], pair[1])
	}
	g.findEdited()
}

func (g *digest) move(from, to step) {
	g.take(from)
	g.take(to)
	g.moves[to.key] = origin{step: from}
}

// former returns the version that a step deletes, by its content if that is known.
func (g *digest) former(s step) content.Version {
	v := s.theirs
	if copied := g.d.marks[s.key].copied; v.IsFile() && copied.IsFile() && copied.Size == v.Size {
		v.Sum = copied.Sum // a large file's own is only a stamp
	}
	return v
}

func identity(v content.Version) string { return fmt.Sprint(v.Mode.Type(), v.Sum) }

// loose returns the open steps that delete and add links and files with content,
// other than git's own.
func (g *digest) loose() (deleted, added []step) {
	for s := range g.remaining {
		switch _, _, gits := inGit(s.key); {
		case gits || s.either().Size == 0 && !s.either().IsLink():
		case s.deleted():
			deleted = append(deleted, s)
		case s.added():
			added = append(added, s)
		}
	}
	return deleted, added
}

// alike pairs deletions with additions of the same content, first those of the same name.
func (g *digest) alike() (pairs [][2]step) {
	deleted, added := g.loose()
	paired := map[string]bool{}
	for _, name := range []func(string) string{path.Base, func(string) string { return "" }} {
		waiting := map[string][]step{}
		for _, s := range deleted {
			if id := name(s.key) + "/" + identity(g.former(s)); !paired[s.key] {
				waiting[id] = append(waiting[id], s)
			}
		}
		if len(waiting) == 0 {
			break
		}
		for _, s := range added {
			if id := name(s.key) + "/" + identity(s.mine); !paired[s.key] && len(waiting[id]) > 0 {
				from := waiting[id][0]
				pairs, waiting[id] = append(pairs, [2]step{from, s}), waiting[id][1:]
				paired[from.key], paired[s.key] = true, true
			}
		}
	}
	return pairs
}

// movedFolder returns the highest folders whose move would explain that of a file.
func (g *digest) movedFolder(old, key string) (from, to step, found bool) {
	for path.Base(old) == path.Base(key) {
		old, key = path.Dir(old), path.Dir(key)
		a, b := g.open[old], g.open[key]
		if !a.deleted() || !b.added() {
			break
		}
		from, to, found = a, b, true
	}
	return from, to, found
}

func (g *digest) moveFolder(from, to step) {
	g.move(from, to)
	o := origin{step: from}
	first, _ := slices.BinarySearchFunc(g.steps, from.key+"/", func(s step, key string) int { return strings.Compare(s.key, key) })
	for _, s := range g.steps[first:] {
		if !api.Within(s.key, from.key) {
			break
		}
		a, b := g.open[s.key], g.open[to.key+s.key[len(from.key):]]
		switch _, _, gits := inGit(s.key); {
		case !a.deleted() || !b.added() || a.theirs.Mode.Type() != b.mine.Mode.Type():
		case g.former(a) == b.mine:
			g.take(a)
			g.take(b)
			o.along = append(o.along, a.key, b.key)
			if !b.mine.IsDir() {
				o.files, o.size = o.files+1, o.size+b.mine.Size
			}
		case !gits:
			g.move(a, b)
		}
	}
	g.moves[to.key] = o
}

// findEdited pairs small text files that have most of their lines in common.
func (g *digest) findEdited() {
	const mostFiles = 50
	deleted, added := g.loose()
	if len(deleted) == 0 || len(deleted) > mostFiles || len(added) > mostFiles {
		return
	}
	before := make([]map[string]bool, len(deleted))
	for i, s := range deleted {
		before[i] = lineSet(side{g.d.w.abs(s.key), s.theirs})
	}
	for _, s := range added {
		after := lineSet(side{g.d.own(s.key), s.mine})
		if i := slices.IndexFunc(before, func(lines map[string]bool) bool { return similar(lines, after) }); i >= 0 {
			g.move(deleted[i], s)
			before[i] = nil
		}
	}
}

func lineSet(s side) map[string]bool {
	lines := map[string]bool{}
	text, _, _ := s.text(fileOutput) // what cannot be read is like nothing
	for line := range strings.Lines(text) {
		lines[line] = true
	}
	return lines
}

func similar(a, b map[string]bool) bool {
	common := 0
	for line := range a {
		if b[line] {
			common++
		}
	}
	return 2*common > max(len(a), len(b))
}

func (g *digest) showMove(from origin, s step, differ *differ) api.Change {
	s.theirs = g.former(from.step)
	c := g.d.compare(from.key, s, differ)
	c.Kind, c.From = api.Moved, spell(from.key, s.theirs)
	if from.files > 0 {
		c.Count, c.Size = from.files, from.size
		c.Note = joinNotes("with "+amount.Of(from.files, "unchanged file"), c.Note)
	}
	return c
}
