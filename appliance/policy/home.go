package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// AgentFile returns which of the agent's twelve files or archives a path is,
// or lies below, or else "". Letter case does not count.
func (r Rules) AgentFile(file string) string {
	rest, ok := strings.CutPrefix(strings.ToLower(file), strings.ToLower(r.AgentFiles)+"/")
	if !ok {
		return ""
	}
	first, _, _ := strings.Cut(rest, "/")
	for _, name := range slices.Concat(api.OwnerFiles, api.Records, []string{api.ArchiveFolder}) {
		if strings.EqualFold(name, first) {
			return name
		}
	}
	return ""
}

func (r Rules) isRecord(file string) bool {
	name := r.AgentFile(file)
	return name != "" && !slices.Contains(api.OwnerFiles, name)
}

// absolute places a review's path. The agent's files can have a relative one,
// since the workspace may be a link to a folder that holds them.
func (r Rules) absolute(file string) string {
	if path.IsAbs(file) {
		return file
	}
	return path.Join(r.Blacklist.workspace, file)
}

// shapesAgent reports whether a change touches the agent's files.
func (r Rules) shapesAgent(c api.Change) bool {
	return r.AgentFile(r.absolute(c.Path)) != "" || r.AgentFile(r.absolute(c.From)) != ""
}

// objection says why not even the owner may apply a change, if so. What is in
// every prompt from then on must be seen whole, and a draft can crowd out a diff.
func (r Rules) objection(c api.Change) string {
	switch {
	case r.isRecord(r.absolute(c.Path)) || r.isRecord(r.absolute(c.From)):
		return "touches a record, which no tool may write"
	case r.shapesAgent(c) && (strings.Contains(c.Note, "diff") || strings.Contains(c.Note, "binary")):
		return "cannot be shown whole (" + c.Note + "); make it smaller, or in a task of its own"
	}
	return ""
}
