package workspace

import (
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/repository"
)

// settleGit decides conflicts over git's bookkeeping, of which a second copy
// would break the repository. The owner's stays, except that the index goes
// with the branches: left behind, it would stage the reversal of the task's commits.
func (p plan) settleGit() {
	moved, contested := map[string]bool{}, map[string]bool{}
	for _, s := range p.steps {
		if root, name, _ := inGit(s.key); (name == repository.Head || api.Within(name, "refs/heads")) && !s.either().IsDir() {
			moved[root], contested[root] = true, contested[root] || s.conflict != ""
		}
	}
	for key, s := range p.steps {
		root, name, _ := inGit(key)
		switch {
		case s.conflict == "" || !s.mine.IsFile() || !s.theirs.IsFile() || api.Within(name, "objects") || !storage().MatchString(name):
		case name == "index" && moved[root] && !contested[root]:
			s.target, s.conflict = key, "you staged something while the task worked. The index follows the task's commits, so stage it again"
			p.steps[key] = s
		default:
			delete(p.steps, key)
		}
	}
}
