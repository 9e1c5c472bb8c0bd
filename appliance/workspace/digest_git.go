package workspace

import (
	"maps"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/repository"
	"github.com/factotum/factotum/internal/lazy"
)

// storage matches what in .git gives git no orders. Anything else there is shown.
var storage = lazy.Regexp(`^(modules/.+/)?(objects/([0-9a-f]{2}/[0-9a-f]+|pack/[^/]+|info/(packs|commit-graph.*))|logs/.+|index|` +
	`(ORIG|FETCH|REBASE)_HEAD|AUTO_MERGE|COMMIT_EDITMSG|description|info/refs)$`)

const gitStorage = "git's own storage"

func (g *digest) foldStorage() {
	byRoot := map[string][]step{}
	for _, s := range g.steps {
		if root, _, ok := inGit(s.key); ok && !g.taken[s.key] {
			byRoot[root] = append(byRoot[root], s)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		g.foldRepository(root, byRoot[root])
	}
}

func (g *digest) foldRepository(root string, steps []step) {
	before, _ := g.sides(root)
	fresh := !before.Exists()
	var stored, refs, hooks []step
	loses := false
	for _, s := range steps {
		_, name, _ := inGit(s.key)
		switch _, open := g.open[s.key]; {
		case api.Within(name, "hooks"):
			hooks = append(hooks, s)
		case !open || s.either().IsLink():
		case s.either().IsDir():
			if s.kind() != api.Modified {
				stored = append(stored, s)
			}
		case name == repository.Head || name == "packed-refs" || api.Within(name, "refs"):
			refs = append(refs, s)
		case api.Within(name, "objects") && s.kind() == api.Modified && !api.Within(name, "objects/info"): // git never does that
		case storage().MatchString(name) || fresh && (name == "info/exclude" || name == "shallow"):
			stored, loses = append(stored, s), loses || s.deleted() && api.Within(name, "objects")
		}
	}
	if (len(refs) > 0 || slices.ContainsFunc(steps, isContestedRef)) && g.tellRefs(root, steps) {
		stored = append(stored, refs...)
	}
	g.tellUntracked(root)
	if slices.SortFunc(stored, byKey); len(stored) > 0 {
		g.fold(fold{join(root, ".git"), gitStorage, loses}, stored...)
	}
	// The line's path still has policy call them out. A real hook could run a sample.
	if len(hooks) > 0 && !slices.ContainsFunc(hooks, func(s step) bool { return !g.isSample(s) }) && (fresh || hooks[0].deleted()) {
		g.fold(fold{folder: join(root, ".git/hooks"), what: "sample hooks, which git does not run"}, hooks...)
	}
}

// tellUntracked calls out the blacklisted files that git no longer tracks.
func (g *digest) tellUntracked(root string) {
	before, after := g.sides(root)
	had, _ := before.Tracked()
	maps.DeleteFunc(had, func(name string, _ bool) bool { return !g.d.hidden(join(root, name)) })
	if len(had) == 0 {
		return
	}
	has, _ := after.Tracked()
	for _, name := range slices.Sorted(maps.Keys(had)) {
		if !has[name] {
			g.history = append(g.history, api.Change{
				Path: root + "/", Kind: api.History, Heed: true, Note: "git stops tracking " + oneLine(name),
				Conflict: "that file is blacklisted, so to the task it looked deleted; the file itself stays",
			})
		}
	}
}

func isContestedRef(s step) bool {
	_, name, _ := inGit(s.key)
	return s.conflict != "" && api.Within(name, "refs")
}

func byKey(a, b step) int { return strings.Compare(a.key, b.key) }

func (g *digest) isSample(s step) bool {
	return g.ordinary(s) && s.kind() != api.Modified &&
		(s.either().IsFile() && strings.HasSuffix(s.key, ".sample") || s.either().IsDir() && strings.HasSuffix(s.key, ".git/hooks"))
}
