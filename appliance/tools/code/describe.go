package code

import (
	"github.com/factotum/factotum/appliance/api"
	commands "github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/policy/shell"
	"github.com/factotum/factotum/appliance/tool"
)

// describeScript returns the action of running a shell script with arguments,
// in a folder of the workspace.
func describeScript(c *tool.Call, script string, args []string, dir string) (policy.Action, error) {
	return running("Run "+oneLine(script), commands.InContainer(c.Draft, script, args, dir)), nil
}

// describeTyping returns the action of typing into a process. The text starts
// with what was typed earlier and may still be part of the same command.
func describeTyping(c *tool.Call, text, dir string) (policy.Action, error) {
	return running("Type "+oneLine(text), commands.Typed(c.Draft, text, dir)), nil
}

// describeNative returns the action of running Python in the container, where it can start any command.
func describeNative(_ *tool.Call, summary, source string) (policy.Action, error) {
	return running(summary, commands.Native(source)), nil
}

func running(summary string, s *policy.Script) policy.Action {
	return policy.Action{Effect: api.Compute, Summary: summary, Preview: s.Text, Script: s}
}

// unfinished returns the end of typed text that later typing can still add to.
func unfinished(typed string) string { return shell.Unfinished(typed) }
