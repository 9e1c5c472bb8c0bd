package policy

import (
	"net/url"

	"github.com/factotum/factotum/appliance/api"
)

// Action describes what a call would do, before it does anything.
type Action struct {
	Effect  api.Effect
	Summary string // one line for the owner
	Preview string // exactly what would be sent

	// Script is what a Compute runs, if it can start commands.
	Script *Script

	// Controlling says that the task of a Control has been given the host's desktop already.
	Controlling bool

	// Place is the file or folder of a Read or Write.
	Place Place
	// Lasting says that an Operate cannot be undone.
	Lasting bool
	// Reveals says that a Write's result depends on what the file holds.
	Reveals bool

	// URL is the address of a Browse or Send.
	URL *url.URL
	// Carries says that a Browse sends more than its URL, such as headers of
	// the caller's choosing.
	Carries bool
	// Choice tells apart the Browses that operate the page at URL. Each can spell
	// out a few bits to it, as the choice of a link can.
	Choice string
	// Covers says that the approval of a Send also lets pass what it sets off at the same site.
	Covers bool
	// RedirectedFrom is the address whose response led to URL.
	RedirectedFrom *url.URL
	// Repository is the git repository that a Send pushes to.
	Repository string
	// Connected says that URL belongs to a service that the owner connected.
	Connected bool
	// Operation names what is done in a connected service, and Targets the
	// recipients, channels or documents that it is done to.
	Operation string
	Targets   []string
	// Server names the MCP server whose tool the Operation is, if any.
	Server string
	// Package says that a Browse downloads from a package registry.
	Package bool

	// Changes are what an Apply would make lasting, and Seal identifies them.
	Changes []api.Change
	Seal    string

	// Tier is that of a job that an Amend makes or changes. The owner's answer
	// can replace it, and binds to Seal, since the Preview moves with the clock.
	Tier *api.Tier
}

// Place is a file or folder.
type Place struct {
	// Named is the absolute path as the caller gave it, links not followed.
	Named string
	// Real is the absolute path with every link followed.
	Real string
	// Inside is Real relative to the workspace, or empty if it lies outside.
	Inside string
}

// Destination is what a grant for the action would name, if it can have one.
func (a Action) Destination() string {
	switch {
	case a.Operation != "":
		return a.Service().String()
	case a.Effect == api.Locate:
		return "the index of this machine's files"
	case a.Package:
		return Registries
	case a.Repository != "":
		return a.Repository
	case a.URL != nil:
		return Host(a.URL)
	case a.Effect == api.Read && a.Place.Inside == "":
		return a.Place.Real
	}
	return ""
}
