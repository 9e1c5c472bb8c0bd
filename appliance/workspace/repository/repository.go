// Package repository reads what a review tells of a git repository. A task may
// have written any of it, so git never runs, and all reading is bounded.
package repository

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Files is one side of a review: the owner's files, or the task's view.
type Files interface {
	Open(name string) (*os.File, error)
	List(name string) ([]fs.DirEntry, error)
}

// Budget is the work that is left for all the repositories of one review,
// counted in bytes read.
type Budget int64

// NewBudget allows a few seconds' work.
func NewBudget() *Budget { return new(Budget(512 << 20)) }

// What other work counts for, and the largest files that are read.
const (
	openCost, matchCost = 4 << 10, 16
	mostSmall           = 1 << 20 // a commit, a ref or ignore rules
	mostTable           = 64 << 20
)

var errTooLarge = errors.New("there is too much to read")

func (b *Budget) spend(size int64) error {
	if *b -= Budget(size); *b < 0 {
		return errTooLarge
	}
	return nil
}

// Repository is one side's version of a repository.
type Repository struct {
	Files
	// Root is the folder that holds .git.
	Root   string
	Budget *Budget
}

func (r Repository) git(name string) string { return path.Join(r.Root, ".git", name) }

// Exists reports whether there is a repository at Root.
func (r Repository) Exists() bool {
	f, err := r.Open(r.git("HEAD"))
	return err == nil && f.Close() == nil
}

// open opens a file of at most some size, and counts all of it as read.
func (r Repository) open(name string, most int64) (*os.File, int64, error) {
	if err := r.Budget.spend(openCost); err != nil {
		return nil, 0, err
	}
	f, err := r.Open(name)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && (info.Size() > most || r.Budget.spend(info.Size()) != nil) {
		err = errTooLarge
	}
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

// read returns nothing for a file that is missing.
func (r Repository) read(name string, most int64) ([]byte, error) {
	f, size, err := r.open(name, most)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(f, data)
	return data, err
}

// Tracked returns the paths in the index, relative to Root. No rule ignores those.
func (r Repository) Tracked() (map[string]bool, error) {
	data, err := r.read(r.git("index"), mostTable)
	if err != nil || data == nil {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x04")) {
		return nil, errTooLarge // its names are compressed, and can unpack to any size
	}
	var entries index.Index
	err = index.NewDecoder(bytes.NewReader(data)).Decode(&entries)
	tracked := map[string]bool{}
	for _, e := range entries.Entries {
		tracked[e.Name] = true
	}
	return tracked, err
}

// Ignores applies a repository's .gitignore files and its info/exclude.
type Ignores struct {
	r       Repository
	folders map[string]rules
}

// rules is what holds in one folder.
type rules struct {
	patterns []gitignore.Pattern
	// top is the highest ignored folder that holds this one, or is it.
	top string
}

// Ignores reads the rules as they are needed.
func (r Repository) Ignores() Ignores { return Ignores{r, map[string]rules{}} }

// Top returns the highest ignored path that holds a name or is it, or else "".
// Both are relative to Root.
func (ig Ignores) Top(name string, folder bool) string {
	if folder {
		return ig.in(name).top
	}
	return ig.match(name, false).top
}

func (ig Ignores) match(name string, folder bool) rules {
	found := ig.in(path.Dir(name))
	if found.top == "" && ig.r.Budget.spend(int64(len(found.patterns)*max(matchCost, len(name)/4))) == nil &&
		gitignore.NewMatcher(found.patterns).Match(strings.Split(name, "/"), folder) {
		found.top = name
	}
	return found
}

func (ig Ignores) in(folder string) rules {
	found, ok := ig.folders[folder]
	if ok {
		return found
	}
	if folder == "." {
		found.patterns = ig.add(ig.add(nil, ".git/info/exclude", nil), ".gitignore", nil)
	} else if found = ig.match(folder, true); found.top == "" {
		found.patterns = ig.add(found.patterns, folder+"/.gitignore", strings.Split(folder, "/"))
	}
	ig.folders[folder] = found
	return found
}

// add passes over a file that cannot be read, as git does.
func (ig Ignores) add(patterns []gitignore.Pattern, file string, domain []string) []gitignore.Pattern {
	const mostBytes, patternCost = 64 << 10, 256
	data, _ := ig.r.read(path.Join(ig.r.Root, file), mostBytes)
	patterns = patterns[:len(patterns):len(patterns)]
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && line[0] != '#' && ig.r.Budget.spend(int64(patternCost+matchCost*len(domain))) == nil {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns
}
