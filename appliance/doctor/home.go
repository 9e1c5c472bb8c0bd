package doctor

import (
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/home"
)

func (d Doctor) agentFiles() api.Check {
	dir := d.Home.AgentFiles()
	return verdict("agent files", dir, home.Folder(dir).Check(home.Names()...), "correct the file, or put the templates back with `factotum reset`")
}
