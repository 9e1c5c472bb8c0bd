package tool

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/workspace"
)

// Call is what a tool is given to work with.
type Call struct {
	Broker
	Draft  *workspace.Draft
	Config *config.Config
	// Task and Conversation are their ids.
	Task, Conversation string
	// Turn holds what the task's calls share.
	Turn *Turn
	// Caller is who made the call.
	Caller api.Caller
	// Role is what the caller can use, as a subagent or a job.
	Role config.Role
	// FromCode says that a program gets the result, and not the model.
	FromCode bool
	// Trail holds the actions of the calls that led to this one by Continue,
	// earliest first.
	Trail []policy.Action
	// Action is what Describe returned and the check passed. Perform acts on
	// its Place or URL, so that what was judged is what is touched.
	Action policy.Action
	// Left are the lines of a review that the owner left out of Action.
	Left []api.Change
}

// Broker is what a running call can ask of the broker.
type Broker interface {
	// Invoke makes a call for sandboxed code, through the whole check, and
	// returns its Value or, if it has none, its Text, as JSON.
	Invoke(ctx context.Context, tool string, args json.RawMessage) (json.RawMessage, error)
	// Continue hands the call on to one with other arguments, such as the
	// target of a redirect, through the whole check.
	Continue(ctx context.Context, args any) (Result, error)
	// Relay makes a call for a container's proxy, through the whole check.
	Relay(ctx context.Context, tool string, args any) (Result, error)
	// Delegate has a subagent do a piece of work, and returns its report.
	Delegate(ctx context.Context, role, brief string) (Result, error)
	// Picture keeps an image for the model to see, and returns its id.
	Picture(ctx context.Context, image io.Reader) (string, error)
	// Audit logs a verdict on something that a sandbox did by itself, and that is no call.
	Audit(tool string, a policy.Action, d policy.Decision) error
	// Label marks the conversation as having read an untrusted source.
	Label(source string)
	// Output returns a writer whose bytes, keys removed, reach both the owner
	// and keep. Close flushes it.
	Output(stderr bool, keep io.Writer) io.WriteCloser
	// Input is the standard input for the owner's own code, and otherwise nil.
	Input() io.Reader
	// Scrub removes keys from bytes that are about to be encoded or stored.
	Scrub(data []byte) []byte
	// Scrubbing is Scrub for a stream. Close flushes it.
	Scrubbing(w io.Writer) io.WriteCloser
	// Question waits for the owner's answer.
	Question(ctx context.Context, text string) (string, error)
	// HostMode is the owner's consent to commands on the host, if it is in force.
	HostMode() api.HostMode
	// Waited returns how long the task has waited for the owner so far.
	Waited() time.Duration
	// SetPlan replaces the task's plan.
	SetPlan(items []api.PlanItem)
	// Tools lists the tools that the caller can use.
	Tools() []*Tool
}

// Answered is the cause with which to end a Question's context when the owner
// has done what it asked. It becomes their answer.
type Answered string

func (a Answered) Error() string { return string(a) }

// ErrUncertain marks the error of a call that may have taken effect all the
// same. Repeating such a call takes the owner's approval, whatever was granted.
var ErrUncertain = errors.New("it may or may not have taken effect")

// Result is what a call produced. The broker removes keys from it, labels it,
// and moves what is too long for the model to a scratch file.
type Result struct {
	// Text is for the model.
	Text string
	// Value is for sandboxed code, if it is better served by something other
	// than Text. The code gets it even if the call failed.
	Value any
	// Source names where the content came from. Content with a source is untrusted.
	Source string
	// Page gives Text the longer limit of a page.
	Page bool
	// Links are the addresses that a page named, as policy.Link spells them.
	Links []string
	// Tools are the names of tools to bring into the model's view.
	Tools []string
	// Skill is the one that the call loaded.
	Skill string
	// Narrows, unless nil, are the only tools that the task can use from now on.
	Narrows []string
	// Applied are the paths that the call changed for good.
	Applied []string
	// Picture is the id of one to show the model.
	Picture string
	// ExitCode is that of a program that ran to its end.
	ExitCode *int
}
