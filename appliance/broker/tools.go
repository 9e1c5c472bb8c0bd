package broker

import (
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/tool"
)

// allTools has Factotum's own first, so that no extension can take the name of one.
func (b *Broker) allTools() []*tool.Tool {
	all := slices.Clone(b.tools)
	for _, extension := range b.extensions {
		all = append(all, extension()...)
	}
	return all
}

// tool asks the extensions only for a name that is not Factotum's own.
func (b *Broker) tool(name string) *tool.Tool {
	named := func(t *tool.Tool) bool { return t.Name == name }
	if i := slices.IndexFunc(b.tools, named); i >= 0 {
		return b.tools[i]
	}
	all := b.allTools()
	if i := slices.IndexFunc(all, named); i >= 0 {
		return all[i]
	}
	return nil
}

// leadOnly are the tools with which a task speaks to the owner.
var leadOnly = []string{"ask_owner", "update_plan"}

// authority returns what the task leaves to a caller, through a chain of roles.
func (t *task) authority(roles []string) (all config.Role) {
	settings := t.settings().SubAgent
	if job := conversation.Read(t.conversation, func(s *conversation.State) *api.Job { return s.Task.Job }); job != nil {
		all.ToolAllowList = job.Tools
	}
	for _, name := range roles {
		role, err := settings.Role(name)
		if err != nil { // the owner has removed it meanwhile
			role.ToolAllowList = []string{}
		}
		all = role.Narrow(all).Narrow(config.Role{ToolDenyList: leadOnly})
	}
	if len(roles) >= settings.MaxDepth {
		all = all.Narrow(config.Role{ToolDenyList: []string{"delegate"}})
	}
	return all
}

// toolsFor returns the enabled tools that a role can call by name.
func (b *Broker) toolsFor(role config.Role) []*tool.Tool {
	settings := b.settings()
	return slices.DeleteFunc(b.allTools(), func(t *tool.Tool) bool {
		return !t.Reach.Offered() || !settings.Enables(t.Name) || !role.Allows(t.Name)
	})
}

// inView lists the core tools and then those found, so that the list only grows
// at its end.
func inView(tools []*tool.Tool, found []string) (specs []api.ToolSpec) {
	for _, t := range tools {
		if t.Reach == tool.Core {
			specs = append(specs, t.ToolSpec)
		}
	}
	for n, name := range found {
		if i := slices.IndexFunc(tools, func(t *tool.Tool) bool { return t.Name == name && t.Reach != tool.Core }); i >= 0 && !slices.Contains(found[:n], name) {
			specs = append(specs, tools[i].ToolSpec)
		}
	}
	return specs
}
