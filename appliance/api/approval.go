package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// Effect is the kind of thing that an action does. Policy refuses any effect
// that it has no rule for.
type Effect string

// The effects of actions.
const (
	Read    Effect = "read"    // reads or searches files
	Write   Effect = "write"   // changes the task's draft or scratch
	Compute Effect = "compute" // runs code in a sandbox
	Tell    Effect = "tell"    // speaks to the owner
	Think   Effect = "think"   // sends the conversation to the configured model
	Browse  Effect = "browse"  // reads from the web
	Send    Effect = "send"    // sends, posts, changes or deletes something outside
	Pay     Effect = "pay"     // spends money
	Apply   Effect = "apply"   // makes a draft lasting
	Amend   Effect = "amend"   // changes what the agent remembers, or does by itself
	Locate  Effect = "locate"  // searches the index of this machine's files
	Search  Effect = "search"  // sends a query to the configured search engine
	Type    Effect = "type"    // types into a web page
	Operate Effect = "operate" // changes an app's own data
	Host    Effect = "host"    // runs a command outside any sandbox
	Control Effect = "control" // sees or operates the host's own desktop

	Fetch    Effect = "fetch"    // reads from a connected service
	Organise Effect = "organise" // changes a connected account in a way that can be taken back and that no one else sees
)

// Verdict is policy's answer to an action.
type Verdict string

// The verdicts.
const (
	Allow  Verdict = "allow"
	Ask    Verdict = "ask"
	Refuse Verdict = "refuse"
)

// Scope is how long an approval holds.
type Scope string

// The scopes of an approval.
const (
	Once            Scope = "once"
	ForConversation Scope = "conversation"
	Always          Scope = "always"
	ForJob          Scope = "job" // the runs of one recurring task; no answer has it
)

// RequestKind says what the owner is being asked for.
type RequestKind string

// The kinds of request.
const (
	Approval RequestKind = "approval" // allow or deny one call
	Review   RequestKind = "review"   // apply or discard the draft
	Question RequestKind = "question" // answered by a message
	Budget   RequestKind = "budget"   // continue or abort
)

// Request is something that only the owner can answer.
type Request struct {
	ID           string      `json:"id"`
	Task         string      `json:"task"`
	Conversation string      `json:"conversation"`
	Kind         RequestKind `json:"kind"`
	Tool         string      `json:"tool"`
	Summary      string      `json:"summary"`
	Reasons      []string    `json:"reasons"`
	Preview      string      `json:"preview,omitempty"`  // exactly what would be sent
	Changes      []Change    `json:"changes,omitempty"`  // of a review
	Failures     []string    `json:"failures,omitempty"` // of a review
	Sources      []string    `json:"sources,omitempty"`  // the untrusted content read so far
	Scopes       []Scope     `json:"scopes"`             // that an answer may have
	Effect       Effect      `json:"effect,omitempty"`
	Destination  string      `json:"destination,omitempty"` // what a grant would cover
	// Remembers says what each scope would remember, if the request is for commands.
	Remembers map[Scope]Commands `json:"remembers,omitempty"`
	// Operation is set if the request is for one of a service.
	Operation *Operation `json:"operation,omitempty"`
	Call      *Call      `json:"call,omitempty"`
	// Editable are the arguments of Call, all texts, that an approval may change.
	Editable []string `json:"editable,omitempty"`
	// Exec says that the task has no model, which could be asked for changes.
	Exec bool `json:"exec,omitempty"`
	// Tiers are those that an answer may pick for a job, and Tier is the one
	// that it gets otherwise.
	Tiers []Tier `json:"tiers,omitempty"`
	Tier  *Tier  `json:"tier,omitempty"`
	// Binding identifies what an answer covers. Asking again with the same
	// binding, as after a restart, finds this request and its answer.
	Binding string    `json:"binding"`
	Created time.Time `json:"created"`
}

// Group is the same for requests that can be answered together: a task's
// calls of one tool. Payments, jobs and commands on the host stand alone.
func (r Request) Group() string {
	if r.Kind != Approval || r.Effect == Pay || r.Effect == Host || r.Tier != nil {
		return r.ID
	}
	return r.Task + " " + r.Tool + " " + string(r.Effect)
}

// Edit gives one of a call's arguments the owner's text.
type Edit struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Answer settles a request.
type Answer struct {
	Request string `json:"request"`
	Allow   bool   `json:"allow"`
	Scope   Scope  `json:"scope,omitempty"`
	// Tier is one of the request's Tiers.
	Tier *Tier `json:"tier,omitempty"`
	// Text answers a question, or tells the model why a call was denied.
	Text string `json:"text,omitempty"`
	// Edits change arguments that the request has as Editable.
	Edits []Edit `json:"edits,omitempty"`
	// Only names the parts of a review to apply. The rest is discarded.
	Only []string `json:"only,omitempty"`
	// Withdrawn is set by the broker when the task moved on without an answer.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// UnmarshalJSON refuses an answer that does not say yes or no, since a no discards a draft.
func (a *Answer) UnmarshalJSON(data []byte) error {
	type plain Answer
	return decided(data, (*plain)(a))
}

func decided(data []byte, answer any) error {
	var given struct{ Allow *bool }
	if err := json.Unmarshal(data, &given); err != nil || given.Allow == nil {
		return cmp.Or(err, errors.New(`"allow" must be true or false`))
	}
	return json.Unmarshal(data, answer)
}

// Grant is a standing approval of one effect at one destination.
type Grant struct {
	ID           string    `json:"id"`
	Effect       Effect    `json:"effect"`
	Destination  string    `json:"destination"`
	Scope        Scope     `json:"scope"`
	Conversation string    `json:"conversation,omitempty"`
	Created      time.Time `json:"created"`
	// Commands is set if the grant is for commands, which Destination then describes.
	Commands *Commands `json:"commands,omitempty"`
	// Operation is set if it is for one of a service, which Destination then describes.
	Operation *Operation `json:"operation,omitempty"`
	// Job is the recurring task that the grant is for, and Seal identifies the
	// instruction that it was approved with.
	Job  string `json:"job,omitempty"`
	Seal string `json:"seal,omitempty"`
}

// Holds reports whether the grant is in force in a conversation.
func (g Grant) Holds(conversation string) bool {
	return g.Scope == Always || g.Conversation == conversation
}

// Answers reports whether the grant approves a waiting request.
func (g Grant) Answers(r Request) bool {
	switch {
	case !slices.Contains(r.Scopes, g.Scope):
		return false
	case r.Operation != nil:
		return len(r.Operation.Grants([]Grant{g}, r.Effect, r.Conversation)) > 0
	case g.Commands == nil:
		return g.Covers(r.Effect, r.Destination, r.Conversation)
	}
	for _, asked := range r.Remembers {
		if g.Effect == r.Effect && g.Holds(r.Conversation) && g.Commands.includes(asked) {
			return true
		}
	}
	return false
}

// Covers reports whether the grant approves an effect at a destination.
func (g Grant) Covers(effect Effect, destination, conversation string) bool {
	return g.Effect == effect && g.Destination == destination && g.Commands == nil && g.Operation == nil && g.Holds(conversation)
}
