package broker

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
)

// editing is what the owner has changed in a call.
type editing struct {
	// editable are the arguments that the owner may change.
	editable []string
	// due are the edits of an answer that have yet to be checked, and made all those before them.
	due, made []api.Edit
	// approved is the request whose answer had the latest edits.
	approved *api.Request
	// shown is the Seal of the action that the owner was last asked about.
	shown string
}

// coveredByEdit reports whether an edited call asks nothing that the owner has
// not just answered. An attachment, say, may have changed while they were typing.
func (c *call) coveredByEdit(r api.Request) bool {
	was, shown := c.approved, c.shown
	c.shown = c.env.Action.Seal
	return was != nil && shown == c.shown && was.Effect == r.Effect && was.Destination == r.Destination &&
		!slices.ContainsFunc(r.Reasons, func(reason string) bool { return !slices.Contains(was.Reasons, reason) })
}

// editNote tells the model that what was done is not what it asked for.
func (c *call) editNote() (note string) {
	for _, e := range c.made {
		note += fmt.Sprintf(" Its %s became %q.", e.Name, clip(e.Text, 2000))
	}
	if note == "" {
		return ""
	}
	return "The owner edited “" + c.task.brief(c.env.Action.Summary) + "” before approving it." + note
}

// takeEdits makes the call the one that the owner's edits describe, with no verdict yet.
func (c *call) takeEdits() (err error) {
	if c.Args, err = edited(c.Args, c.due); err != nil {
		return err
	}
	c.arguments, c.judged = audit.Digest(c.Tool, c.Args), false
	c.made, c.due = append(c.made, c.due...), nil
	return nil
}

func edited(args string, edits []api.Edit) (string, error) {
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(args))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return args, err
	}
	for _, e := range edits {
		fields[e.Name] = e.Text
	}
	data, err := json.Marshal(fields)
	return string(data), err
}

// checkEdits refuses edits that a request does not take.
func (b *Broker) checkEdits(r api.Request, a *api.Answer) error {
	size := 0
	for _, e := range a.Edits {
		switch size += len(e.Text); {
		case !a.Allow:
			return api.BadInput("only an approval can have edits")
		case len(r.Editable) == 0:
			return api.BadInput("%s has nothing that can be edited", r.ID)
		case !slices.Contains(r.Editable, e.Name):
			return api.BadInput("%q cannot be edited in %s, only %s", e.Name, r.ID, strings.Join(r.Editable, ", "))
		case size > maxAsked:
			return api.BadInput("the edited text is over 2 MiB")
		case b.vault.ScrubPasted(e.Text) != e.Text:
			return api.BadInput("the edited %s holds what looks like a key, which is neither stored nor sent", e.Name)
		}
	}
	if len(a.Edits) == 0 {
		a.Edits = nil
	}
	return nil
}
