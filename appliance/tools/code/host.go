package code

import (
	"context"
	"errors"
	"time"

	"github.com/factotum/factotum/appliance/api"
	commands "github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

type hostCommand struct {
	Command string `json:"command"`
}

func (s Sandboxes) hostTool() *tool.Tool {
	return tool.New(tool.Spec[hostCommand]{
		Name: "run_on_host", Ordered: true,
		Description: "Run a bash script on the owner's own machine (the host), outside the sandbox, starting in the workspace. " +
			"Only for what a container cannot do. The owner must have turned on host mode, and approves each script.",
		Describe: func(c *tool.Call, in hostCommand) (policy.Action, error) {
			action := running("Run on the host: "+oneLine(in.Command), commands.OnHost(c.Draft, in.Command, nil, "."))
			action.Effect = api.Host
			return action, nil
		},
		Perform: func(ctx context.Context, c *tool.Call, in hostCommand) (tool.Result, error) {
			ctx, stop := context.WithCancelCause(ctx)
			defer stop(nil)
			go whileConsented(ctx, c, stop)
			c.Label("a command on the host")
			return runNative(ctx, s.Host(c), c, sandbox.Job{Language: sandbox.Shell, Program: []byte(in.Command), Name: "bash"})
		},
	})
}

// whileConsented stops a command when host mode ends.
func whileConsented(ctx context.Context, c *tool.Call, stop context.CancelCauseFunc) {
	for tick := time.Tick(250 * time.Millisecond); c.HostMode().On; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
	stop(errors.New("host mode ended, so the command was stopped"))
}
