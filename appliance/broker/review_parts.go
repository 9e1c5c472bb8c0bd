package broker

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/internal/amount"
)

// maxPreview bounds a drafted file that is served whole.
const maxPreview = 10 << 20

// checkOnly refuses a choice of parts that a request does not take. One that
// leaves nothing out becomes a plain approval.
func checkOnly(r api.Request, a *api.Answer) error {
	if a.Only == nil {
		return nil
	}
	if !a.Allow || r.Kind != api.Review {
		return api.BadInput("only the approval of a review can name paths")
	}
	_, left, err := api.Choose(r.Changes, a.Only)
	if len(left) == 0 {
		a.Only = nil
	}
	return err
}

// shownPath spells a path as a client gets it, and so as an answer names it.
func (c *call) shownPath(name string) string { return string([]rune(c.task.vault.ScrubString(name))) }

// narrowReview keeps the action to the parts that the owner chose.
func (c *call) narrowReview(parts []string) {
	named := map[string]bool{}
	for _, name := range parts {
		named[name] = true
	}
	var chosen []api.Change
	for _, change := range c.env.Action.Changes {
		if named[c.shownPath(change.Part())] {
			chosen = append(chosen, change)
		} else {
			c.env.Left = append(c.env.Left, change)
		}
	}
	c.env.Action.Changes = chosen
	c.env.Action.Summary = fmt.Sprintf("%s (and discard %s)", summarize(chosen), amount.Of(len(c.env.Left), "other"))
}

// leftOut tells the model and the record of the lines that were not applied.
func leftOut(left []api.Change) string {
	if len(left) == 0 {
		return ""
	}
	return "the owner applied only part of your draft, and discarded the changes to " + partNames(left)
}

func partNames(changes []api.Change) string {
	var names []string
	for _, c := range changes {
		names = append(names, strconv.Quote(c.Part()))
	}
	return amount.Some(slices.Compact(names), 20)
}

// Drafted returns a file of a waiting review, as it was sealed.
func (b *Broker) Drafted(request, name string) ([]byte, error) {
	r, err := b.pending(request)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(r.Changes, func(c api.Change) bool { return c.Path == name && c.Sum != "" })
	if i < 0 {
		return nil, api.NotFound("the review has no file %q", name)
	}
	if r.Changes[i].Size > maxPreview {
		return nil, api.BadInput("%s is over %d MiB, too large to preview", name, maxPreview>>20)
	}
	data, err := b.workspace.Draft(r.Task).Sealed(r.Changes[i])
	return []byte(b.vault.ScrubString(string(data))), err
}
