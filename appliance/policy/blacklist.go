package policy

import (
	"path"
	"slices"
	"strings"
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
	inside := within(file, b.workspace)
	for _, barred := range b.paths {
		if within(file, barred) && (!inside || within(barred, b.workspace)) {
			return true
		}
	}
	return !inside && holdsSecrets(file)
}

func holdsSecrets(file string) bool {
	return strings.HasSuffix(file, "/app/config/settings.json") ||
		slices.ContainsFunc(strings.Split(file, "/"), func(name string) bool {
			return name == ".env" || strings.HasPrefix(name, ".env.") || name == ".credentials" ||
				name == ".ssh" || name == ".gnupg" || strings.HasSuffix(name, ".kdbx")
		})
}

func within(file, folder string) bool {
	rest, ok := strings.CutPrefix(file, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}
