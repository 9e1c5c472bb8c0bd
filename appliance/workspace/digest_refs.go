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
)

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
