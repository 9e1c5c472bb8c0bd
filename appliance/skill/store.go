package skill

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/workspace/text"
)

// Both tables have the same keys: a name, and whether that is its active version.
const (
	skills   journal.Table[api.Skill] = "skills"
	contents journal.Table[Files]     = "skill-files"
)

// declined holds the names of the shipped skills that the owner removed.
const declined journal.Table[string] = "declined-skills"

func key(name string, active bool) string {
	return name + map[bool]string{true: " active", false: " offered"}[active]
}

// Store holds at most two versions of each skill: one active, and one that
// waits for its review. It is safe for concurrent use.
type Store struct {
	journal *journal.Journal

	mu  sync.Mutex
	all map[string]api.Skill
	// declined are as in that table.
	declined []string
	// ownersOnly is filled on first use, by hash.
	ownersOnly map[string]bool
}

// Open loads what is known of the skills in j.
func Open(j *journal.Journal) (*Store, error) {
	s := &Store{journal: j, all: map[string]api.Skill{}, ownersOnly: map[string]bool{}}
	list, err := skills.Last(j, 0)
	if err != nil {
		return nil, err
	}
	s.declined, err = declined.Last(j, 0)
	for _, skill := range list {
		s.all[key(skill.Name, skill.Active)] = skill
	}
	return s, err
}

// List returns every version, by name.
func (s *Store) List() []api.Skill {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := maps.Clone(s.all)
	for name := range shipped() {
		if p, ok := s.shipped(name); ok {
			all[key(name, true)] = p.Skill
		}
	}
	list := make([]api.Skill, 0, len(all))
	for _, k := range slices.Sorted(maps.Keys(all)) {
		list = append(list, all[k])
	}
	return list
}

// shipped returns one of Factotum's own skills, unless the owner has replaced or removed it.
func (s *Store) shipped(name string) (Package, bool) {
	p, ok := shipped()[name]
	_, replaced := s.all[key(name, true)]
	return p, ok && !replaced && !slices.Contains(s.declined, name)
}

// Restore brings back one of Factotum's own skills.
func (s *Store) Restore(name string) (api.Skill, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, ok := shipped()[name]
	if !ok {
		return p.Skill, api.NotFound("Factotum's own skills are %s", strings.Join(slices.Sorted(maps.Keys(shipped())), ", "))
	}
	if _, replaced := s.all[key(name, true)]; replaced {
		return p.Skill, api.Conflict("you have a skill of your own by that name").WithHint("Remove it first")
	}
	s.declined = slices.DeleteFunc(s.declined, func(other string) bool { return other == name })
	return p.Skill, s.journal.Commit(declined.Delete(name))
}

// Active returns the skills that tasks can use.
func (s *Store) Active() []api.Skill {
	return slices.DeleteFunc(s.List(), func(skill api.Skill) bool { return !skill.Active })
}

// ForModel returns those of them that the model may load by itself.
func (s *Store) ForModel() []api.Skill {
	active := s.Active()
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(active, func(skill api.Skill) bool {
		if _, known := s.ownersOnly[skill.Hash]; !known {
			p, err := s.load(skill.Name, true)
			if err != nil {
				return true
			}
			s.ownersOnly[skill.Hash] = p.OwnersOnly()
		}
		return s.ownersOnly[skill.Hash]
	})
}

// Offer has a package wait for its review, unless the same is active already.
func (s *Store) Offer(p Package) (api.Skill, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if active := s.all[key(p.Name, true)]; active.Hash == p.Hash {
		return active, s.change(nil, key(p.Name, false))
	}
	return p.Skill, s.change(&p)
}

// Review returns the waiting version as it differs from the active one or, if none waits, the active one whole.
func (s *Store) Review(name string) (api.SkillReview, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	active, errActive := s.load(name, true)
	shown, err := s.load(name, false)
	if err != nil {
		shown, active, err = active, Package{}, errActive
	}
	return api.SkillReview{Skill: shown.Skill, Changes: changes(active.Content, shown.Content)}, err
}

func changes(before, after Files) (list []api.Change) {
	for name, data := range after {
		old, existed := before[name]
		c := api.Change{Path: name, Kind: map[bool]api.ChangeKind{true: api.Modified, false: api.Added}[existed], Size: int64(len(data))}
		if existed && bytes.Equal(old, data) {
			continue
		}
		was, _, _ := text.Decode(old)
		if now, _, ok := text.Decode(data); ok {
			c.Diff = udiff.Unified(name, name, was, now)
		} else {
			c.Note, c.Heed = "binary content, which cannot be shown", true
		}
		list = append(list, c)
	}
	for name := range before {
		if _, stays := after[name]; !stays {
			list = append(list, api.Change{Path: name, Kind: api.Deleted})
		}
	}
	rank := func(c api.Change) int { return map[bool]int{false: 1}[c.Path == Manual] }
	slices.SortFunc(list, func(a, b api.Change) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.Path, b.Path)) })
	return list
}

// Activate puts the waiting version in force, if it is the one that was reviewed.
func (s *Store) Activate(name, hash string) (api.Skill, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.load(name, false)
	if err != nil {
		return p.Skill, err
	}
	if p.Hash != hash {
		return p.Skill, api.Conflict("%s has changed since it was shown", p.Name).WithHint("Review it again")
	}
	p.Active = true
	return p.Skill, s.change(&p, key(p.Name, false))
}

// Remove deletes both versions of a skill.
func (s *Store) Remove(name string) (api.Skill, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	name = slug(name)
	for _, active := range []bool{true, false} {
		if skill, ok := s.all[key(name, active)]; ok {
			return skill, s.change(nil, key(name, true), key(name, false))
		}
	}
	if p, ok := s.shipped(name); ok {
		s.declined = append(s.declined, name)
		return p.Skill, s.journal.Commit(declined.Put(name, name))
	}
	return api.Skill{}, errMissing(name)
}

// Load returns an active skill.
func (s *Store) Load(name string) (Package, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.load(name, true)
}

func (s *Store) load(name string, active bool) (Package, error) {
	if p, ok := s.shipped(slug(name)); ok && active {
		return p, nil
	}
	k := key(slug(name), active)
	files, found, err := contents.Get(s.journal, k)
	if err == nil && !found {
		err = errMissing(name)
	}
	return Package{s.all[k], files}, err
}

func errMissing(name string) error {
	return api.NotFound("there is no skill %q", name).WithHint("See `factotum skills list`")
}

// change stores a package, if there is one, and drops others, all in one commit.
func (s *Store) change(put *Package, drop ...string) error {
	var ops []journal.Op
	for _, k := range drop {
		ops = append(ops, skills.Delete(k), contents.Delete(k))
		delete(s.all, k)
	}
	if put != nil {
		k := key(put.Name, put.Active)
		ops, s.all[k] = append(ops, skills.Put(k, put.Skill), contents.Put(k, put.Content)), put.Skill
	}
	return s.journal.Commit(ops...)
}
