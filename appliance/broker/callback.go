package broker

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

// The methods here, with Question and Delegate, make a call the tool.Broker of its own tool.

func (c *call) child(caller api.Caller, name string, args []byte) *call {
	return c.task.newCall(caller, api.Call{ID: journal.NewID("call"), Parent: c.ID, Roles: c.Roles, Tool: name, Args: string(args)})
}

func (c *call) Invoke(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	result, err := c.child(api.BySandbox, name, args).run(ctx)
	if result.Value == nil {
		if err != nil {
			return nil, err
		}
		result.Value = result.Text
	}
	value, err := json.Marshal(result.Value)
	return c.Scrub(value), err
}

func (c *call) Continue(ctx context.Context, args any) (tool.Result, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return tool.Result{}, err
	}
	next := c.child(c.caller, c.Tool, encoded)
	next.continued, next.env.FromCode = true, c.env.FromCode
	next.env.Trail = append(slices.Clip(c.env.Trail), c.env.Action)
	return next.run(ctx)
}

func (c *call) Relay(ctx context.Context, name string, args any) (tool.Result, error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return tool.Result{}, err
	}
	return c.child(api.ByProxy, name, encoded).run(ctx)
}

func (c *call) Waited() time.Duration {
	return conversation.Read(c.task.conversation, func(s *conversation.State) time.Duration { return s.Task.Waited(time.Now()) })
}

func (c *call) Label(source string) {
	source = c.task.brief(source)
	// This fails only when the journal takes nothing, and then no call passes.
	_ = c.task.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
		if !s.NeedsLabel(source) {
			return nil, nil
		}
		return []api.Step{{Label: &api.Label{Source: source}}}, nil
	})
}

func (c *call) Output(stderr bool, keep io.Writer) io.WriteCloser {
	return c.task.vault.Scrubbing(writerFunc(func(data []byte) (int, error) {
		if c.Parent == "" { // else it is for the script that made the call
			c.task.conversation.Show(api.Event{Output: &api.Output{Call: c.ID, Stderr: stderr, Data: bytes.Clone(data)}})
		}
		return keep.Write(data)
	}))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (c *call) Input() io.Reader {
	if p := c.task.thread.program; p != nil && c.caller == api.ByOwner && p.input != nil {
		return p.input
	}
	return nil
}

func (c *call) Scrub(data []byte) []byte { return c.task.vault.Scrub(data) }

func (c *call) Scrubbing(w io.Writer) io.WriteCloser { return c.task.vault.Scrubbing(w) }

func (c *call) SetPlan(items []api.PlanItem) {
	// As in Label, the next call reports a journal that fails.
	_ = c.task.conversation.Record(conversation.Add(api.Step{Plan: &api.Plan{Items: items}}))
}

func (c *call) Tools() []*tool.Tool { return c.task.toolsFor(c.env.Role) }

func (c *call) Audit(tool string, a policy.Action, d policy.Decision) error {
	return c.task.record(api.AuditEntry{
		Task: c.task.id, Caller: api.ByProxy, Call: c.ID, Tool: tool, Verdict: d.Verdict, Reasons: d.Reasons,
		Summary: a.Summary, Effect: a.Effect, Destination: c.task.destination(a),
	})
}

func (c *call) HostMode() api.HostMode { return c.task.HostMode() }

func (c *call) Picture(ctx context.Context, image io.Reader) (string, error) {
	return c.task.keepPicture(ctx, image)
}
