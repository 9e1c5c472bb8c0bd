// Package command describes a script for policy: it has the script read, and
// then looks up the paths that it names in the task's draft.
package command

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/policy/shell"
	"github.com/factotum/factotum/appliance/workspace"
)

// The places that a container shares with its draft.
const (
	guestRoot = "/workspace"
	guestTemp = "/tmp"
	guestHome = "/home/task"
)

// InContainer describes a script that starts in a folder of the workspace.
func InContainer(d *workspace.Draft, script string, args []string, dir string) *policy.Script {
	v := view{draft: d, own: []string{guestRoot, guestTemp, guestHome}}
	return v.describe(policy.Source{Kind: policy.ShellScript, Text: script, Args: append([]string{}, args...), Folder: dir}, shell.Read)
}

// Typed describes text for a process that started in a folder of the workspace.
// Where the process is by now, and what its HOME is, cannot be known.
func Typed(d *workspace.Draft, text, dir string) *policy.Script {
	v := view{draft: d, own: []string{guestRoot, guestTemp}}
	s := v.describe(policy.Source{Kind: policy.TypedText, Text: text, Folder: dir}, shell.ReadTyped)
	s.Unentered = !shell.Entered(text)
	return s
}

// Native describes Python that runs in a container.
func Native(source string) *policy.Script {
	return &policy.Script{
		Source:     policy.Source{Kind: policy.NativePython, Text: source, Folder: "."},
		Unreadable: "Python in a container can start any command",
	}
}

// Supposed is InContainer for a script that will not run. It takes every file
// to be the owner's, and counts the question that the proxy would ask.
func Supposed(d *workspace.Draft, script string) *policy.Script {
	s := view{draft: d}.describe(policy.Source{Kind: policy.ShellScript, Text: script, Folder: "."}, shell.Read)
	s.Unproxied = true
	return s
}

// OnHost describes a script whose paths are the host's, where nothing is the
// task's own. Its folder is absolute, or relative to the workspace.
func OnHost(d *workspace.Draft, script string, args []string, dir string) *policy.Script {
	s := view{draft: d, host: true}.describe(policy.Source{Kind: policy.HostScript, Text: script, Args: append([]string{}, args...), Folder: dir}, shell.Read)
	s.Unproxied = true
	return s
}

// view is how a script's paths lead to files.
type view struct {
	draft *workspace.Draft
	host  bool
	// own are the folders in which the task may have made files.
	own []string
}

func (v view) describe(source policy.Source, read func(string, shell.Start) shell.Script) *policy.Script {
	start := shell.Start{Root: guestRoot, Home: guestHome, User: path.Base(guestHome), Dirs: []string{source.Folder}, Args: source.Args}
	if v.host {
		root, err := v.draft.Locate(".")
		if err != nil {
			return &policy.Script{Source: source, Refusal: err.Error()}
		}
		start.Root, start.Home, start.User = root.Real, ownerHome(), ""
	}
	found := read(source.Text, start)
	s := &policy.Script{Source: source, Foreign: found.Foreign, Unreadable: found.Unreadable, Refusal: found.Refusal}
	if s.Refusal != "" {
		return s
	}
	for _, w := range found.Paths {
		s.Paths = v.mention(s.Paths, w)
	}
	var made *maker
	for _, c := range found.Commands {
		command := policy.Command{Command: c}
		if c.Opens {
			command.Danger = "opens a URL"
		}
		if c.Forced && made == nil {
			made = newMaker(v, found)
		}
		for _, target := range c.Deletes {
			if !made.owns(target) {
				command.Danger = forcedDelete(target)
				break
			}
		}
		s.Commands = append(s.Commands, command)
	}
	return s
}

func forcedDelete(target shell.Word) string {
	if strings.Contains(target.Value, shell.Hole) {
		return "is a forced delete, and what it deletes is not known until it runs"
	}
	return fmt.Sprintf("is a forced delete of %.200s, which the task is not known to have made", target.Value)
}

// ownerHome falls back on a folder in which the blacklist still knows keys by their names.
func ownerHome() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	return guestHome
}
