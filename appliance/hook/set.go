package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/config"
)

const (
	// Folder is the part of the workspace of which hooks see only the trusted copy.
	Folder = ".craft"
	// HomeFolder is where they find what was copied from the owner's home.
	HomeFolder = Folder + "/home"

	maxFiles, maxBytes = 200, 8 << 20
)

// sources are the files that declare hooks, in the order in which they run.
var sources = []string{HomeFolder + "/hooks.json", Folder + "/hooks.json"}

// Set is hooks, with a copy of all that they run. It never changes once made.
type Set struct {
	// Files are by the name under which hooks see them in the workspace.
	Files  map[string][]byte
	Hooks  []Hook
	Unused []string
}

// For returns the hooks of an event and a tool.
func (s *Set) For(event Event, tool string) (hooks []Hook) {
	for _, h := range s.Hooks {
		if h.Event == event && h.matches(tool) {
			hooks = append(hooks, h)
		}
	}
	return hooks
}

// place knows where the originals of a set's files lie.
type place struct {
	home      config.Home
	workspace string
}

func (p place) original(name string) string {
	if rest, ok := strings.CutPrefix(name, HomeFolder+"/"); ok {
		return filepath.Join(string(p.home), rest)
	}
	return filepath.Join(p.workspace, name)
}

// newSet reads the hooks that files declare. Where a command names the home's
// scripts or the workspace as the host does, it means them as the sandbox does.
func (p place) newSet(files map[string][]byte) (*Set, error) {
	s := &Set{Files: files}
	for _, name := range sources {
		if files[name] == nil {
			continue
		}
		hooks, unused, err := parse(files[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.original(name), err)
		}
		inside := strings.NewReplacer(p.workspace+"/", "/workspace/", p.home.HookScripts()+"/", "/workspace/"+HomeFolder+"/hooks/")
		for _, h := range hooks {
			h.Command = inside.Replace(h.Command)
			s.Hooks = append(s.Hooks, h)
		}
		for _, key := range slices.Compact(slices.Sorted(slices.Values(unused))) {
			s.Unused = append(s.Unused, key+" in "+p.original(name))
		}
	}
	return s, nil
}

// read copies the hooks as they are on disk now.
func (p place) read(blacklisted func(string) bool) (*Set, error) {
	c := copier{place: p, files: map[string][]byte{}, blacklisted: blacklisted}
	for _, name := range sources {
		if _, err := c.file(name); err != nil {
			return nil, err
		}
	}
	s, err := p.newSet(c.files)
	if err != nil || len(s.Hooks) == 0 {
		return &Set{}, err
	}
	err = errors.Join(c.tree(HomeFolder+"/hooks"), c.tree(Folder+"/hooks"))
	for _, h := range s.Hooks {
		if err == nil {
			err = c.scriptsOf(h.Command)
		}
	}
	return s, err
}

// copier gathers a set's files.
type copier struct {
	place
	blacklisted func(string) bool
	files       map[string][]byte
	size        int
}

func (c *copier) file(name string) (found bool, err error) {
	if c.files[name] != nil {
		return true, nil
	}
	data, err := config.ReadFile(c.original(name))
	if data == nil || err != nil {
		return false, err
	}
	c.files[name], c.size = data, c.size+len(data)
	if len(c.files) > maxFiles || c.size > maxBytes {
		return true, fmt.Errorf("the hooks' scripts are over the limit of %d files and %d MiB, at %s", maxFiles, maxBytes>>20, c.original(name))
	}
	return true, nil
}

func (c *copier) tree(folder string) error {
	root := c.original(folder)
	return filepath.WalkDir(root, func(file string, e fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err == nil && e.IsDir() && e.Name() == "__pycache__":
			return fs.SkipDir
		case err == nil && !e.IsDir():
			_, err = c.file(path.Join(folder, file[len(root):]))
		}
		return err
	})
}

// scriptsOf copies the scripts that a command runs, so that no task can replace or supply one.
func (c *copier) scriptsOf(command string) error {
	names, err := scripts(command)
	if err != nil {
		return fmt.Errorf("the hook `%s` cannot be read: %w", command, err)
	}
	for _, name := range names {
		found := c.files[name] != nil
		if !found && !c.blacklisted(c.original(name)) && !strings.HasPrefix(name, HomeFolder+"/") {
			if found, err = c.file(name); err != nil {
				return err
			}
		}
		if !found {
			return fmt.Errorf("the hook `%s` runs %s, which is missing or blacklisted; scripts belong in %s or $FACTOTUM_HOME/hooks",
				command, c.original(name), c.original(Folder+"/hooks"))
		}
	}
	return nil
}

func names(sets ...*Set) (all []string) {
	for _, s := range sets {
		all = slices.AppendSeq(all, maps.Keys(s.Files))
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}
