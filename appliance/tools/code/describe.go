package code

import (
	"github.com/factotum/factotum/appliance/api"
	commands "github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

// running returns the action of starting a program that can run commands.
func running(summary string, s *policy.Script) policy.Action {
	return policy.Action{Effect: api.Compute, Summary: summary, Preview: s.Text, Script: s}
}

// describeTyping returns the action of typing into a process, together with
// what was typed earlier and may still be part of the same command.
func describeTyping(c *tool.Call, p *process, more string) policy.Action {
	text := p.begun() + more
	return running("Type "+oneLine(text), commands.Typed(c.Draft, text, p.dir))
}
