package command

import (
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/policy/shell"
	"github.com/factotum/factotum/sandbox/container/runner"
)

var (
	// kernelFolders are a container's own, whatever the host keeps in its.
	kernelFolders = []string{"/dev", "/proc", "/sys"}
	// homeSecrets are names that tell what an unknown folder ahead of them is.
	homeSecrets = []string{"/.ssh", "/.gnupg", "/.aws", "/.netrc"}
	// harmless are the devices that tell nothing of the host.
	harmless = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd"}
)

func withinAny(name string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return api.Within(name, folder) })
}

// guest returns the absolute path that a name has in a container.
func guest(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(guestRoot, name)
}

// mention adds the places that a word could mean: the one that file tools
// would take it for, and the one in the task's scratch.
func (v view) mention(all []policy.Mention, w shell.Word) []policy.Mention {
	name, _, dynamic := strings.Cut(w.Value, shell.Hole)
	if dynamic {
		for _, secret := range homeSecrets {
			if strings.Contains(w.Value+"/", shell.Hole+secret+"/") {
				all = v.locate(all, policy.Mention{Given: w.Text}, ownerHome()+secret)
			}
		}
		name = name[:strings.LastIndex(name, "/")+1]
	}
	if name == "" {
		return all
	}
	m := policy.Mention{Given: w.Text, Pattern: w.Glob}
	if v.host {
		return v.locate(all, m, name)
	}
	at := guest(name)
	if inScratch, ok := v.scratch(at); ok {
		all = v.locate(all, m, inScratch)
	}
	switch {
	case api.Within(at, guestHome):
		name = ownerHome() + at[len(guestHome):]
	case api.Within(at, guestTemp):
		m.Own = true
	case !path.IsAbs(name) && !api.Within(at, guestRoot):
		all = v.locate(all, m, at)
	}
	return v.locate(all, m, name)
}

// scratch returns the draft's name for a path in /tmp or the home folder.
func (v view) scratch(at string) (string, bool) {
	switch {
	case api.Within(at, guestTemp):
		return v.draft.Scratch() + at[len(guestTemp):], true
	case api.Within(at, guestHome):
		return v.draft.Scratch() + "/" + runner.HomeFolder + at[len(guestHome):], true
	}
	return "", false
}

func (v view) locate(all []policy.Mention, m policy.Mention, name string) []policy.Mention {
	exempt := kernelFolders
	if v.host {
		exempt = harmless
	}
	if withinAny(path.Clean(name), exempt) {
		return all
	}
	var err error
	if m.Place, err = v.draft.Locate(literally(name)); err != nil {
		m.Place = policy.Place{Named: guest(name), Real: guest(name)} // such as a loop of links
		m.Own = m.Own || !path.IsAbs(name)
	}
	if withinAny(m.Real, exempt) {
		m.Real = m.Named
	}
	return append(all, m)
}

// literally keeps the draft from expanding a name again.
func literally(name string) string {
	if strings.IndexAny(name, `~$\`) == 0 || strings.Index(name, ":") == 1 {
		return "./" + name
	}
	return name
}
