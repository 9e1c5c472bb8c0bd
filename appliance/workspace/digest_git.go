package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/workspace/repository"
	"github.com/factotum/factotum/internal/amount"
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

// The bounds of what is told of one repository.
const mostRefs, mostCommits = 10, 20

// tellRefs adds a line for each ref that changes, and reports whether it could.
func (g *digest) tellRefs(root string, steps []step) bool {
	before, after := g.sides(root)
	old, err1 := before.Refs()
	refs, err2 := after.Refs()
	if err := cmp.Or(err1, err2); err != nil {
		g.history = append(g.history, api.Change{Path: root + "/", Kind: api.History, Heed: true, Note: "its branches cannot be read"})
		return false
	}
	for _, s := range steps {
		_, name, _ := inGit(s.key)
		if s.conflict == "" || old[name] == "" {
			continue
		}
		if _, beside, _ := inGit(s.target); api.Within(beside, "refs") {
			refs[beside] = refs[name]
		}
		refs[name] = old[name] // the owner's version stays
	}
	t := teller{History: repository.NewHistory(after, before), old: old, refs: refs, had: old.Hashes(), told: map[string]string{}}
	defer t.Close()
	for _, c := range t.lines() {
		c.Path, c.Kind = root+"/", api.History
		g.history = append(g.history, c)
	}
	return true
}

// teller puts the changes to one repository's refs in words.
type teller struct {
	*repository.History
	old, refs repository.Refs
	had       []string
	// told gives the ref under which each commit was counted.
	told map[string]string
}

func (t teller) lines() (lines []api.Change) {
	names := t.changed()
	shown := min(len(names), mostRefs)
	for _, name := range names[:shown] {
		lines = append(lines, t.line(name))
	}
	if rest := names[shown:]; len(rest) > 0 {
		var list strings.Builder
		moved := 0
		for _, name := range rest {
			fmt.Fprintln(&list, oneLine(fmt.Sprintf("%s: %s → %s", name, abbreviate(t.old[name]), abbreviate(t.refs[name]))))
			if t.old[name] != "" {
				moved++
			}
		}
		note := fmt.Sprintf("%s more: %d new, %d moved or deleted", amount.Of(len(rest), "ref"), len(rest)-moved, moved)
		lines = append(lines, api.Change{Note: note, Heed: moved > 0, Diff: cut(list.String(), fileOutput)})
	}
	return lines
}

type refKind struct{ prefix, word string }

var refKinds = []refKind{{"refs/heads/", "branch "}, {repository.Head, repository.Head}, {"refs/remotes/", "remote branch "}, {"refs/tags/", "tag "}, {}}

func kindOf(ref string) int {
	return slices.IndexFunc(refKinds, func(k refKind) bool { return strings.HasPrefix(ref, k.prefix) })
}

func spellRef(ref string) string {
	kind := refKinds[kindOf(ref)]
	return kind.word + ref[len(kind.prefix):]
}

func abbreviate(value string) string {
	if ref, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
		return spellRef(ref)
	}
	return cmp.Or(value[:min(len(value), 8)], "none")
}

// changed lists the refs that differ: branches first, and of each kind the owner's first.
func (t teller) changed() []string {
	all := maps.Clone(t.old)
	maps.Copy(all, t.refs)
	maps.DeleteFunc(all, func(name, _ string) bool {
		pointer := strings.HasPrefix(cmp.Or(t.old[name], t.refs[name]), "ref: ") && (t.old[name] == "" || t.refs[name] == "")
		return t.old[name] == t.refs[name] || pointer && (name == repository.Head || strings.HasSuffix(name, "/HEAD") && kindOf(name) > 0)
	})
	return slices.SortedFunc(maps.Keys(all), func(a, b string) int {
		return cmp.Or(kindOf(a)-kindOf(b), min(len(t.old[b]), 1)-min(len(t.old[a]), 1), strings.Compare(a, b))
	})
}

func (t teller) line(name string) api.Change {
	was, now, ref := t.old[name], t.refs[name], spellRef(name)
	switch {
	case strings.HasPrefix(now, "ref: "):
		return api.Change{Note: fmt.Sprintf("%s goes from %s to %s", ref, abbreviate(was), abbreviate(now))}
	case now == "":
		lost, whole := t.Between(was, t.refs.Hashes())
		if len(lost) == 0 && whole {
			return api.Change{Note: ref + " is deleted; its commits are on others"}
		}
		return api.Change{Note: fmt.Sprintf("%s is deleted, and with it %s", ref, count(lost, whole)), Diff: listCommits("-", lost), Heed: true}
	case was == "" || strings.HasPrefix(was, "ref: "):
		gained, whole := t.Between(now, t.had)
		if name != repository.Head {
			ref = "new " + ref
		}
		return t.gain(name, gained, whole, ref+" is at "+abbreviate(now), ref+" has ")
	}
	gained, whole := t.Between(now, []string{was})
	c := t.gain(name, gained, whole, ref+" goes to "+abbreviate(now), ref+" gains ")
	if lost, whole := t.Between(was, []string{now}); len(lost) > 0 {
		c.Note, c.Diff, c.Heed = fmt.Sprintf("%s, and is rewritten: it loses %s", c.Note, count(lost, whole)), c.Diff+listCommits("-", lost), true
	}
	return c
}

// gain tells of a ref's new commits, unless it has none that are yet to be told of.
func (t teller) gain(name string, gained []*repository.Commit, whole bool, without, with string) (c api.Change) {
	if len(gained) == 0 {
		if c.Note, c.Heed = without, !whole; !whole {
			c.Note += ", which cannot be read as a commit"
		}
		return c
	}
	if other, told := t.told[gained[0].Hash]; told {
		return api.Change{Note: without + ", on " + spellRef(other)}
	}
	all := len(gained)
	c.Note = with + count(gained, whole)
	gained = slices.DeleteFunc(gained, func(commit *repository.Commit) bool { return t.told[commit.Hash] != "" })
	if shared := all - len(gained); shared > 0 {
		c.Note += fmt.Sprintf(" (%d shared with those above)", shared)
	}
	for _, commit := range gained {
		t.told[commit.Hash] = name
	}
	c.Count, c.Diff = len(gained), listCommits("+", gained)
	return c
}

func count(commits []*repository.Commit, whole bool) string {
	if whole {
		return amount.Of(len(commits), "commit")
	}
	return "at least " + amount.Of(len(commits), "commit")
}

func listCommits(sign string, commits []*repository.Commit) string {
	var list strings.Builder
	for _, c := range commits[:min(len(commits), mostCommits)] {
		fmt.Fprintf(&list, "%s %s %s (%s)\n", sign, abbreviate(c.Hash), c.Subject, c.Author)
	}
	if more := len(commits) - mostCommits; more > 0 {
		fmt.Fprintf(&list, "\\ %d more\n", more)
	}
	return list.String()
}
