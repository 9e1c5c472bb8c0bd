package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// Blacklist is the set of paths that nothing may read or write. It ignores
// letter case, since some file systems do.
type Blacklist struct {
	workspace string
	paths     []string
}

// NewBlacklist bars the given absolute paths and all below them, and the usual
// homes of secrets wherever they lie outside the workspace. A path that holds
// the workspace bars everything in it but the workspace.
func NewBlacklist(workspace string, paths []string) Blacklist {
	b := Blacklist{workspace: strings.ToLower(workspace)}
	for _, p := range paths {
		b.paths = append(b.paths, strings.ToLower(path.Clean(p)))
	}
	return b
}

// Covers reports whether a clean, absolute path is barred.
func (b Blacklist) Covers(file string) bool {
	file = strings.ToLower(file)
	return b.lists(file) || !api.Within(file, b.workspace) && holdsSecrets(file)
}

// lists reports whether a lower-case path is barred by one of the given paths.
func (b Blacklist) lists(file string) bool {
	inside := api.Within(file, b.workspace)
	for _, barred := range b.paths {
		if api.Within(file, barred) && (!inside || api.Within(barred, b.workspace)) {
			return true
		}
	}
	return false
}

// bars reports whether a script's path is barred, or is a pattern aimed at one that is.
func (b Blacklist) bars(m Mention) bool {
	named := strings.ToLower(m.Named)
	if m.Pattern && slices.ContainsFunc(b.paths, func(barred string) bool {
		return aims(named, barred) && (!api.Within(named, b.workspace) || api.Within(barred, b.workspace))
	}) {
		return true
	}
	if m.Own {
		return b.lists(named) || b.lists(strings.ToLower(m.Real))
	}
	return b.Covers(named) || m.Real != m.Named && b.Covers(m.Real)
}

// aims reports whether a pattern spells out part of a barred path's last name.
// One that only sweeps over it, as * does, finds nothing there in a sandbox.
func aims(pattern, barred string) bool {
	parts, depth := strings.Split(pattern, "/"), strings.Count(barred, "/")
	if len(parts) <= depth {
		return false
	}
	last := parts[depth]
	if open, end := strings.Index(last, "["), strings.LastIndex(last, "]"); open >= 0 && end > open {
		last = last[:open] + "?" + last[end+1:]
	}
	if strings.HasPrefix(last, "*") || strings.Trim(last, ".*?") == "" {
		return false
	}
	matches, _ := path.Match(strings.Join(parts[:depth+1], "/"), barred) // a malformed pattern matches nothing
	return matches
}

// envTemplates end the names of .env files that are made to be committed.
var envTemplates = []string{".example", ".sample", ".template", ".dist"}

func holdsSecrets(file string) bool {
	return strings.HasSuffix(file, "/app/config/settings.json") ||
		slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
			return name == ".env" || strings.HasPrefix(name, ".env.") && !slices.Contains(envTemplates, path.Ext(name)) || name == ".credentials" ||
				name == ".ssh" || name == ".gnupg" || strings.HasSuffix(name, ".kdbx")
		})
}
