package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/swap"
)

// step is what applying a draft does about one key.
type step struct {
	key string
	// mine is the task's version, and theirs the one that really lies there now.
	mine, theirs content.Version
	// target is where mine goes: the key, a place beside it, or nowhere.
	target   string
	conflict string
}

func (s step) added() bool   { return s.mine.Exists() && !s.theirs.Exists() }
func (s step) deleted() bool { return s.theirs.Exists() && !s.mine.Exists() }

// either returns the task's version, or else the one that it deletes.
func (s step) either() content.Version { return cmp.Or(s.mine, s.theirs) }

func (s step) kind() api.ChangeKind {
	switch {
	case s.deleted():
		return api.Deleted
	case s.added():
		return api.Added
	}
	return api.Modified
}

// plan compares what the task touched, and nothing else, with the workspace.
type plan struct {
	d *Draft
	// steps holds the keys that change.
	steps map[string]step
	// beside holds the names given to the task's side of conflicts.
	beside map[string]bool
}

// plan returns the draft's steps, folders before their entries. If one will do,
// it stops at the first file that changes.
func (d *Draft) plan(oneWillDo bool) ([]step, error) {
	if !d.written {
		return nil, nil
	}
	own, deleted, err := d.touched()
	if err != nil {
		return nil, failed("review", d.task, err)
	}
	p := plan{d, map[string]step{}, map[string]bool{}}
	for _, key := range slices.Backward(deleted) {
		if err := p.delete(key); err != nil {
			return nil, failed("review", key, err)
		}
	}
	for _, key := range own {
		if err := p.put(key); err != nil {
			return nil, failed("review", key, err)
		}
		if s := p.steps[key]; oneWillDo && s.mine.IsFile() && s.conflict == "" {
			break
		}
	}
	p.settleGit()
	return p.sorted(), nil
}

// touched returns the keys that the task has its own version of, and those that it deleted.
func (d *Draft) touched() (own, deleted []string, err error) {
	for _, top := range []string{".", "/"} {
		err := d.walkOwn(top, func(key string, e fs.DirEntry) error {
			// A pipe or a socket can come along with a folder from the scratch.
			if d.hidden(key) || e.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
				return fs.SkipDir
			}
			own = append(own, key)
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	for key, m := range d.marks {
		if m.gone && !d.hidden(key) && !occupied(d.own(key)) {
			deleted = append(deleted, key)
		}
	}
	slices.Sort(own)
	slices.Sort(deleted)
	return own, deleted, nil
}

func (p plan) delete(key string) error {
	theirs, err := content.Glance(p.d.w.abs(key))
	if err != nil || !theirs.Exists() {
		return err
	}
	s := step{key: key, theirs: theirs, target: key}
	why, err := p.obstacle(s)
	if why != "" {
		s.target, s.conflict = "", why+", so it will not be deleted"
	}
	p.steps[key] = s
	return err
}

func (p plan) put(key string) (err error) {
	s := step{key: key, target: key}
	if s.mine, err = content.Of(p.d.own(key)); err != nil {
		return err
	}
	// What was made in the scratch and moved here can have any mode.
	if s.mine.Mode &= fs.ModeType | fs.ModePerm; s.mine.IsDir() {
		s.mine.Mode |= usable(s.mine.Mode)
	}
	if s.theirs, err = content.Glance(p.d.w.abs(key)); err != nil {
		return err
	}
	if same, err := p.changesNothing(s); same || err != nil {
		return err
	}
	why := ""
	if parent, ok := p.steps[path.Dir(key)]; ok && parent.target != parent.key {
		s.target = path.Join(parent.target, path.Base(key))
	} else if !s.mine.IsDir() || s.theirs.Exists() && !s.theirs.IsDir() {
		why, err = p.obstacle(s)
	}
	if why != "" {
		s.target = p.nameBeside(s)
		p.beside[s.target] = true
		s.conflict = fmt.Sprintf("%s, so that stays as it is and the task's version is saved as %s", why, spell(s.target, s.mine))
	}
	p.steps[key] = s
	return err
}

func (p plan) nameBeside(s step) string {
	// A ref with a space in its name would break the repository. This one is a branch.
	if _, name, _ := inGit(s.key); api.Within(name, "refs") && !p.taken(s.key+"-"+p.d.task) {
		return s.key + "-" + p.d.task
	}
	return swap.Beside(s.key, p.d.task, s.mine.IsDir(), p.taken)
}

func (p plan) changesNothing(s step) (bool, error) {
	m := p.d.marks[s.key]
	switch {
	case s.mine.IsDir():
		// If both have changed a folder's mode, the owner's stands.
		return s.theirs.IsDir() && (s.theirs != m.base || s.mine.Mode.Perm() == usable(s.theirs.Mode)), nil
	case s.mine == m.base || s.mine == m.copied || s.mine == s.theirs:
		return true, nil
	case s.mine.Size != s.theirs.Size:
		return false, nil
	}
	return s.mine.IsAt(p.d.w.abs(s.key))
}

// obstacle says why the real version of a key must not be replaced, if so.
func (p plan) obstacle(s step) (string, error) {
	base := p.d.marks[s.key].base
	switch {
	case !base.Exists() && s.theirs.Exists():
		return "it was created while the task worked", nil
	case base.Exists() && !s.theirs.Exists():
		return "it was deleted while the task worked", nil
	case base != s.theirs:
		return "it was changed while the task worked", nil
	case !s.theirs.IsDir():
		return "", nil
	}
	entries, err := nolink.ReadDir(p.d.w.abs(s.key))
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return p.steps[path.Join(s.key, e.Name())].target == "" }) {
		return "the folder holds something that the task has not seen", nil
	}
	return "", err
}

func (p plan) taken(key string) bool {
	return p.beside[key] || occupied(p.d.w.abs(key)) || occupied(p.d.own(key))
}

// sorted leaves out the folders that the owner has removed, and that the draft
// holds only as parents of files that did not change.
func (p plan) sorted() []step {
	keys := slices.Sorted(maps.Keys(p.steps))
	needed := map[string]bool{}
	var steps []step
	for _, key := range slices.Backward(keys) {
		s, m := p.steps[key], p.d.marks[key]
		if s.mine.IsDir() && m.base.IsDir() && !s.theirs.IsDir() && !m.gone && !needed[key] {
			continue
		}
		if s.mine.Exists() {
			needed[path.Dir(key)] = true
		}
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	return steps
}

// identify binds a review to every version that it shows.
func identify(steps []step) string {
	hash := sha256.New()
	for _, s := range steps {
		_, _ = fmt.Fprintf(hash, "%q %q %v %v\n", s.key, s.target, s.theirs, s.mine)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// spell ends the name of a folder with a slash.
func spell(key string, v content.Version) string {
	if v.IsDir() {
		return key + "/"
	}
	return key
}
