package code

import (
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

// describeScript returns the action of running a shell script with arguments,
// in a folder of the workspace.
func describeScript(_ *tool.Call, script string, _ []string, _ string) (policy.Action, error) {
	return policy.Action{Effect: api.Compute, Summary: "Run " + oneLine(script), Preview: script}, nil
}

// describeTyping returns the action of typing into a process. The text starts
// with what was typed earlier and may still be part of the same command.
func describeTyping(_ *tool.Call, text, _ string) (policy.Action, error) {
	return policy.Action{Effect: api.Compute, Summary: "Type " + oneLine(text), Preview: text}, nil
}

// describeNative returns the action of running Python in the container, where it can start any command.
func describeNative(_ *tool.Call, summary, source string) (policy.Action, error) {
	return policy.Action{Effect: api.Compute, Summary: summary, Preview: source}, nil
}

// unfinished returns the end of typed text that later typing can still add to.
func unfinished(typed string) string { return typed[strings.LastIndexAny(typed, "\n\r")+1:] }
