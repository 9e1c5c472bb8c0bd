package command

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy/shell"
	"github.com/factotum/factotum/appliance/workspace"
)

// maker tells which of a script's paths hold nothing but what the task made.
type maker struct {
	view
	origins *workspace.Origins
	// arrivals are where the script puts or links something of the owner's,
	// and lost says that not all of those are known.
	arrivals []string
	lost     bool
	// used has the paths that the script's other commands name, with their folders.
	used map[string]bool
	// looks is how many more entries patterns may be matched against.
	looks int
}

func newMaker(v view, s shell.Script) *maker {
	const mostArrivals, mostLooks = 64, 100_000
	m := &maker{view: v, origins: v.draft.Origins(), used: map[string]bool{}, looks: mostLooks}
	for _, w := range s.Used {
		for at := guest(w.Value); at != "/" && !m.used[at]; at = path.Dir(at) {
			m.used[at] = true
		}
	}
	for _, move := range s.Moves {
		if m.lost || !slices.ContainsFunc(move.From, func(w shell.Word) bool { return !m.owns(w) }) {
			continue
		}
		for _, to := range move.To {
			m.lost = m.lost || !to.Certain() || len(m.arrivals) == mostArrivals
			m.arrivals = append(m.arrivals, guest(to.Value))
		}
	}
	return m
}

func (m *maker) owns(w shell.Word) bool {
	if m.lost || w.Dynamic() {
		return false
	}
	if !w.Glob {
		return m.ownsPath(w.Value, false)
	}
	folder := w.Head()[:strings.LastIndex(w.Head(), "/")+1]
	parts := strings.Split(w.Value[len(folder):], "/")
	return !slices.Contains(parts, "..") && !m.arrives(guest(folder)) && m.ownsMatches(folder, parts)
}

func (m *maker) arrives(at string) bool {
	return slices.ContainsFunc(m.arrivals, func(arrival string) bool { return api.Within(at, arrival) || api.Within(arrival, at) })
}

// inDraft returns the draft's name for a path, if the task may have made anything there.
func (m *maker) inDraft(name string) (string, bool) {
	at := guest(name)
	if !withinAny(at, m.own) || m.arrives(at) || !m.linkless(name) {
		return "", false
	}
	if inScratch, ok := m.scratch(at); ok {
		return inScratch, true
	}
	return at, true
}

// linkless reports whether each .. of a name leaves a real folder, and so leads
// where the name suggests.
func (m *maker) linkless(name string) bool {
	const most = 16
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if part != ".." {
			continue
		}
		left := guest(strings.Join(parts[:i], "/") + "/.")
		if i == 0 {
			left = guestRoot
		}
		if i > most || m.arrives(left) {
			return false
		}
		if inScratch, ok := m.scratch(left); ok {
			left = inScratch
		}
		if place, err := m.draft.Locate(left); err != nil || place.Real != place.Named {
			return false
		}
	}
	return true
}

// ownsPath judges one path. If nothing is there yet, the script must be seen
// to make it, unless it only came of a pattern.
func (m *maker) ownsPath(name string, matched bool) bool {
	inDraft, ok := m.inDraft(name)
	if !ok {
		return false
	}
	locate := m.draft.LocateLink
	if strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/.") {
		locate = m.draft.Locate
	}
	place, err := locate(inDraft)
	if err != nil || place.Inside == "" {
		return false
	}
	switch m.origins.Of(place) {
	case workspace.Task:
		return true
	case workspace.Nobody:
		return matched || m.used[guest(name)]
	}
	return false
}

// ownsMatches judges all that the parts of a pattern match in a folder. It
// matches more than bash does by default, since a script can change that.
func (m *maker) ownsMatches(folder string, parts []string) bool {
	if len(parts) == 0 {
		return m.ownsPath(strings.TrimSuffix(folder, "/"), true)
	}
	pattern := strings.ToLower(parts[0])
	switch {
	case pattern == "" && len(parts) == 1:
		return m.ownsPath(folder, true)
	case !strings.ContainsAny(pattern, "*?["):
		return m.ownsMatches(folder+parts[0]+"/", parts[1:])
	case len(parts) == 1 && folder != "" && m.ownsPath(folder, true):
		return true
	case strings.Contains(pattern, "**"):
		return false
	case strings.ContainsAny(pattern, `[\`):
		pattern = "*"
	}
	inDraft, ok := m.inDraft(folder + ".")
	if !ok {
		return false
	}
	entries, err := m.draft.ReadDir(inDraft)
	if m.looks -= len(entries) + 1; m.looks < 0 || err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return false
	}
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		matches, _ := path.Match(pattern, strings.ToLower(e.Name())) // only a bracket or a backslash can be malformed
		return matches && !m.ownsMatches(folder+e.Name()+"/", parts[1:])
	})
}
