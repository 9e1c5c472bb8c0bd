package workspace

import (
	"io/fs"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Origin says whose work would be lost with a path.
type Origin int

// The origins of a path.
const (
	Owner  Origin = iota // some of it is, or may be, the owner's
	Task                 // the task made all of it
	Nobody               // there is nothing
)

// Origins tells the origins of a draft's paths, as they were when it was made.
type Origins struct {
	d *Draft
	// moved are the keys to which the task has moved the owner's files, and
	// lost says that one such file has changed since, and could be any.
	moved []string
	lost  bool
}

// Origins finds the owner's files that the task has moved, by the size and time that a move keeps.
func (d *Draft) Origins() *Origins {
	type likeness struct{ size, time int64 }
	like := func(info fs.FileInfo) likeness { return likeness{info.Size(), info.ModTime().UnixNano()} }
	d.mu.Lock()
	defer d.mu.Unlock()
	o, found := &Origins{d: d}, map[likeness]bool{}
	for key, m := range d.marks {
		if m.gone && m.copied.IsFile() {
			if info, err := nolink.Lstat(d.w.abs(key)); err == nil {
				found[like(info)] = false
			}
		}
	}
	if len(found) == 0 {
		return o
	}
	for _, top := range []string{".", "/", d.scratch} {
		err := d.walkOwn(top, func(key string, e fs.DirEntry) error {
			info, err := nolink.Lstat(d.own(key))
			if err == nil && e.Type().IsRegular() {
				if _, ok := found[like(info)]; ok {
					found[like(info)], o.moved = true, append(o.moved, key)
				}
			}
			return nil
		})
		o.lost = o.lost || err != nil
	}
	for _, seen := range found {
		o.lost = o.lost || !seen
	}
	return o
}

// Of returns the origin of a place that Locate found, with all that is below it.
func (o *Origins) Of(p policy.Place) Origin {
	d := o.d
	d.mu.Lock()
	defer d.mu.Unlock()
	key := d.w.key(p.Real)
	e, err := d.look(key)
	switch {
	case err != nil || e.hidden:
		return Owner
	case !e.exists() && d.inScratch(key):
		return Task
	case !e.exists():
		return Nobody
	case !d.inScratch(key) && (!e.owned || occupied(p.Real) || key == scratchParent):
		return Owner
	case o.lost || slices.ContainsFunc(o.moved, func(moved string) bool { return api.Within(moved, key) }):
		return Owner
	}
	return Task
}
