package broker

import (
	"context"
	"fmt"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

// call is one use of a tool, on its way through the broker.
type call struct {
	api.Call
	task   *task
	caller api.Caller
	env    tool.Call
	// arguments is the hash of the tool's name and its arguments.
	arguments string
	// continued says that the call takes over from its parent, which gets its
	// whole result.
	continued bool
	// orphan says that the code that made the call is gone.
	orphan bool
	// judged says that the audit log has a verdict on the call, and begun that
	// it was performed.
	judged, begun bool
	// routine says that the call is in the audit log alone.
	routine bool
	// hookAsks holds the reasons for which a hook has the call ask, if one does.
	hookAsks []string
	// result is what was recorded of the call's end.
	result *api.Result
	editing
}

// newCall prepares a call. The caller is known from the channel that the call
// came through.
func (t *task) newCall(caller api.Caller, c api.Call) *call {
	c.Args, c.Ref, c.Echo = t.vault.ScrubString(c.Args), "", nil
	next := &call{Call: c, task: t, caller: caller, arguments: audit.Digest(c.Tool, c.Args)}
	next.env = tool.Call{Broker: next, Caller: caller, Draft: t.draft, Config: t.settings(), Task: t.id, Conversation: t.conversation.ID, Turn: t.shared, FromCode: caller == api.BySandbox}
	return next
}

// run is the one path from anyone's wish to its effect.
func (c *call) run(ctx context.Context) (result tool.Result, err error) {
	defer func() { result, err = c.finish(ctx, result, err, recover()) }()
	if err := c.spend(ctx); err != nil {
		return result, err
	}
	bound, err := c.check(ctx)
	if err != nil {
		return result, err
	}
	if err := c.begin(ctx); err != nil {
		return result, err
	}
	result, err = bound.Perform(ctx, &c.env)
	c.hooksAfter(ctx, result, err)
	return result, err
}

// check describes a call and has hooks, policy and the owner judge it. If the
// owner edits it, the edited call goes through all of that again.
func (c *call) check(ctx context.Context) (tool.Bound, error) {
	for {
		bound, err := c.bind()
		if err != nil {
			return bound, err
		}
		c.editable, c.hookAsks = bound.Editable, nil
		if c.env.Action, err = bound.Describe(&c.env); err != nil {
			return bound, err
		}
		if err := c.hooksBefore(ctx); err != nil {
			return bound, err
		}
		if err := c.authorize(ctx); err != nil || c.due == nil {
			return bound, err
		}
		if err := c.takeEdits(); err != nil {
			return bound, err
		}
	}
}

// bind finds the tool, if the caller may use it, and checks the arguments against its schema.
func (c *call) bind() (tool.Bound, error) {
	c.env.Role = c.task.withinSkills(c.task.authority(c.Roles))
	t := c.task.tool(c.Tool)
	switch {
	case t == nil || !c.reaches(t):
		return tool.Bound{}, fail(api.Refused, "there is no tool named %q; find_tools lists those that exist", c.Tool)
	case t.Reach.Offered() && !c.env.Config.Enables(c.Tool):
		return tool.Bound{}, fail(api.Refused, "refused: %s", c.env.Config.WhyOff(c.Tool))
	case t.Reach.Offered() && !c.env.Role.Allows(c.Tool):
		holder := "task"
		if len(c.Roles) > 0 {
			holder = "role"
		}
		return tool.Bound{}, fail(api.Refused, "refused: %s is not among the tools of this %s", c.Tool, holder)
	}
	bound, err := t.Bind(c.Args)
	if err != nil {
		return bound, fail(api.Invalid, "%v", err)
	}
	return bound, nil
}

func (c *call) reaches(t *tool.Tool) bool {
	switch t.Reach {
	case tool.Internal:
		return c.caller == api.ByBroker
	case tool.Relayed:
		return c.caller == api.ByProxy || c.orphan
	}
	return true
}

// begin records the start of a call.
func (c *call) begin(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if c.routine = c.isRoutine(); c.routine {
		c.begun = true
		return c.task.journal.Sync()
	}
	const shownArgs = 16 << 10
	started := api.Started{Call: c.Call, Effect: c.env.Action.Effect, Summary: c.task.brief(c.env.Action.Summary), Arguments: c.arguments}
	started.Call.Args = clip(c.Args, shownArgs)
	if err := c.addStep(api.Step{Started: &started}); err != nil {
		return fmt.Errorf("not performed, because it could not be recorded: %w", err)
	}
	c.begun = true
	return nil
}

// isRoutine reports whether a call is a program's download that asked nothing.
// An install makes hundreds, and the program deals with those that fail.
func (c *call) isRoutine() bool {
	return c.caller == api.ByProxy && c.env.Action.Effect == api.Browse &&
		c.task.is(func(s *conversation.State) bool { return s.Task.Call(c.ID) == nil })
}

// addStep waits for the disk wherever a crash could otherwise repeat the call
// or hide what it did.
func (c *call) addStep(step api.Step) error {
	if c.caller != api.ByAgent && (contained(c.env.Action) || c.env.Action.Effect == api.Fetch) {
		return c.task.conversation.Record(conversation.Add(step))
	}
	return c.task.conversation.Commit(conversation.Add(step))
}

// contained reports whether an action stays within the task's draft and sandbox.
func contained(a policy.Action) bool {
	return a.Effect == api.Compute || a.Effect == api.Write || a.Effect == api.Tell ||
		a.Effect == api.Read && a.Place.Inside != ""
}
