package code

import (
	"context"
	"fmt"
	"strings"

	commands "github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

const shellDescription = "Run a bash script in the task's own container, and get what it prints. " +
	"Each script starts afresh in /workspace; /tmp and the home folder last for the task, and pip, npm -g and go install put packages there. " +
	"There is no root and no apt. curl, git, pip and npm reach the web through a proxy, with the same checks as web_fetch; " +
	"credentials for connected git servers are added outside. All processes end with your turn. " +
	"Code gets {stdout, stderr, exit_code}. "

type command struct {
	Command    string   `json:"command"`
	Dir        string   `json:"dir,omitempty" jsonschema:"a folder in the workspace to start in"`
	Args       []string `json:"args,omitempty" jsonschema:"$1, $2 and so on"`
	Background bool     `json:"background,omitempty" jsonschema:"return at once, with a process to read, type into and stop"`
	Terminal   bool     `json:"terminal,omitempty" jsonschema:"the same, on a terminal, for interactive programs"`
}

func (s Sandboxes) shellTool() *tool.Tool {
	return tool.New(tool.Spec[command]{
		Name: "run_shell", Reach: tool.Core, Ordered: true, Description: shellDescription + s.Offer,
		Describe: func(c *tool.Call, in command) (policy.Action, error) {
			dir, err := folder(c, in.Dir)
			if err != nil {
				return policy.Action{}, err
			}
			return running("Run "+oneLine(in.Command), commands.InContainer(c.Draft, in.Command, in.Args, dir)), nil
		},
		Perform: func(ctx context.Context, c *tool.Call, in command) (tool.Result, error) {
			job := sandbox.Job{Language: sandbox.Shell, Program: []byte(in.Command), Name: "bash", Args: in.Args, Dir: c.Action.Script.Folder, Terminal: in.Terminal}
			if !in.Background && !in.Terminal {
				return s.runContained(ctx, c, job)
			}
			sb, err := s.Container(ctx, c)
			if err != nil {
				return tool.Result{}, err
			}
			return processesOf(c).start(ctx, c, sb, job)
		},
	})
}

// folder returns a folder's path in the workspace.
func folder(c *tool.Call, name string) (string, error) {
	if name == "" {
		return ".", nil
	}
	place, err := c.Draft.Locate(name)
	if err == nil && place.Inside == "" {
		err = fmt.Errorf("dir must be in the workspace, and %s is not; use cd for a folder of the container's own", name)
	}
	return place.Inside, err
}

func (s Sandboxes) runContained(ctx context.Context, c *tool.Call, job sandbox.Job) (tool.Result, error) {
	sb, err := s.Container(ctx, c)
	if err != nil {
		return tool.Result{}, err
	}
	return runNative(ctx, sb, c, job)
}

// runNative runs a native program for a call, to its end.
func runNative(ctx context.Context, sb sandbox.Sandbox, c *tool.Call, job sandbox.Job) (tool.Result, error) {
	job.Waited = c.Waited
	job.Limits = sandbox.Limits{Time: c.Config.Limits.CommandSeconds.Duration(), Output: c.Config.Limits.RunOutputMiB.Bytes()}
	result, err := run(ctx, sb, c, job)
	if err != nil && strings.Contains(result.Text, "No space left on device") {
		err = fmt.Errorf("%w; the draft and scratch may hold %d MiB (Limits.DraftMiB)", err, c.Config.Limits.DraftMiB)
	}
	return result, err
}
