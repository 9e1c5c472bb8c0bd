package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/workspace/repository"
)

// How many files a fold must pass: fewer are quickly read, and folding them
// would only serve to hide them.
const (
	few  = 20
	many = 100
)

// packageFolders are folded without any rule, if they get many files.
var packageFolders = []string{"node_modules", ".venv", "venv"}

// checkout is a repository's working tree.
type checkout struct {
	root string
	// tasks has all the rules in the draft, and owners those that were there before.
	tasks, owners repository.Ignores
	// existed says that the repository is the owner's, or lies in one that is.
	existed bool
	tracked map[string]bool // nil until it is needed
	// unsure says that the index cannot be read.
	unsure bool
}

// checkoutOf returns the nearest repository that holds a folder, if any.
func (g *digest) checkoutOf(folder string) *checkout {
	c, known := g.repositories[folder]
	if known || folder == "/" || g.d.w.inView(folder) == "" {
		return c
	}
	if folder != "." {
		c = g.checkoutOf(path.Dir(folder))
	}
	if before, after := g.sides(folder); after.Exists() {
		c = &checkout{root: folder, tasks: after.Ignores(), owners: before.Ignores(), existed: before.Exists() || c != nil && c.existed}
	}
	g.repositories[folder] = c
	return c
}

func (g *digest) tracks(c *checkout, name string) bool {
	if c.tracked == nil {
		_, after := g.sides(c.root)
		tracked, err := after.Tracked()
		if c.tracked, c.unsure = tracked, err != nil; tracked == nil {
			c.tracked = map[string]bool{}
		}
	}
	return c.tracked[name]
}

// candidate is a fold that is made only if it gets more files than its least.
type candidate struct {
	fold
	least int
}

// foldIgnored never folds a change to one of the owner's files, and folds
// deletions only apart from all else.
func (g *digest) foldIgnored() {
	groups := map[candidate][]step{}
	for s := range g.remaining {
		if _, _, gits := inGit(s.key); gits || !s.added() && !s.deleted() || g.d.leadsOut(s) {
			continue
		}
		if c, ok := g.ignoredAs(s); ok {
			groups[c] = append(groups[c], s)
		}
	}
	for c, steps := range groups {
		files := 0
		for _, s := range steps {
			if !s.either().IsDir() {
				files++
			}
		}
		if files > c.least {
			g.fold(c.fold, steps...)
		}
	}
}

func (g *digest) ignoredAs(s step) (candidate, bool) {
	packages := packageFolder(s.key, s.either().IsDir())
	byName := candidate{fold{folder: packages, what: "installed packages"}, many}
	if s.deleted() {
		byName.what, byName.heed = "packages that you had installed", true
	}
	above := path.Dir(s.key)
	if packages != "" { // which saves looking for a repository in each package
		above = path.Dir(packages)
	}
	c := g.checkoutOf(above)
	if c == nil {
		return byName, packages != ""
	}
	name, folder := strings.TrimPrefix(s.key, c.root+"/"), s.either().IsDir()
	owners, top := c.owners.Top(name, folder), c.tasks.Top(name, folder)
	if top == "" && packages == "" || g.tracks(c, name) {
		return candidate{}, false
	}
	found := candidate{fold: fold{what: "ignored by git"}}
	switch {
	case top == "" || packages != "" && owners == "" && c.existed:
		return byName, true
	case s.deleted():
		found = candidate{fold{what: "your files, which git ignores", heed: true}, few}
	case c.unsure:
		found = candidate{fold{what: "ignored by git, unless they are in its index, which cannot be read", heed: true}, many}
	case owners != "":
		top = max(top, owners) // the deeper of the two
	case c.existed:
		found = candidate{fold{what: "ignored only by a rule that the task added", heed: true}, many}
	default:
		found.what = "ignored by the new repository"
	}
	if top == name && !folder {
		top, found.least = path.Dir(top), max(found.least, few)
	}
	found.folder = path.Join(c.root, top)
	return found, true
}

// packageFolder returns the highest folder of packages that holds a key or is it.
func packageFolder(key string, folder bool) string {
	names := strings.Split(key, "/")
	i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(packageFolders, name) })
	if i < 0 || i == len(names)-1 && !folder {
		return ""
	}
	return strings.Join(names[:i+1], "/")
}
