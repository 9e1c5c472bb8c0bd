package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/internal/amount"
)

const applyDraft = "apply_draft"

func (b *Broker) reviewTool() *tool.Tool {
	return tool.New(tool.Spec[struct{}]{
		Name: applyDraft, Reach: tool.Internal,
		Describe: func(c *tool.Call, _ struct{}) (policy.Action, error) {
			manifest, err := c.Draft.Seal()
			scrub := func(text string) string { return string(c.Scrub([]byte(text))) }
			for i, change := range manifest.Changes { // these hold names too
				manifest.Changes[i].From, manifest.Changes[i].Conflict = scrub(change.From), scrub(change.Conflict)
			}
			return policy.Action{
				Effect: api.Apply, Summary: summarize(manifest.Changes), Changes: manifest.Changes, Seal: manifest.ID,
			}, err
		},
		Perform: func(ctx context.Context, c *tool.Call, _ struct{}) (tool.Result, error) {
			var chosen []api.Change
			if c.Left != nil {
				chosen = append([]api.Change{}, c.Action.Changes...)
			} else if err := b.apps.Vet(ctx, c.Draft); err != nil {
				return tool.Result{}, err
			}
			paths, err := c.Draft.ApplySome(c.Action.Seal, chosen)
			if errors.Is(err, workspace.ErrStale) {
				err = errors.New("files changed while the review waited, so nothing was applied")
			}
			if err != nil {
				return tool.Result{}, err
			}
			return tool.Result{Applied: paths, Text: leftOut(c.Left)}, b.updateApps(c.Task, "", paths)
		},
	})
}

// summarize counts a review's commits and its other lines, and names the files
// before what is folded or git's own.
func summarize(changes []api.Change) string {
	var files, folded, gits []string
	commits := 0
	for _, c := range changes {
		switch {
		case c.Kind == api.History:
			commits += c.Count
		case strings.Contains("/"+c.Path, "/.git/"):
			gits = append(gits, c.Path)
		case c.Kind == api.Folded:
			folded = append(folded, c.Path)
		default:
			files = append(files, c.Path)
		}
	}
	all := len(files) + len(folded)
	files = byApp(files)
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(folderRank(a), folderRank(b)) })
	paths, what := slices.Concat(files, folded), amount.Of(all, "change")
	switch {
	case all == 0 && commits > 0:
		return "Apply " + amount.Of(commits, "commit")
	case all == 0:
		paths, what = gits, amount.Of(len(gits), "change")
	case commits > 0:
		what += " and " + amount.Of(commits, "commit")
	}
	if named := 3; len(paths) > named {
		paths = append(paths[:named], "…")
	}
	return fmt.Sprintf("Apply %s: %s", what, strings.Join(paths, ", "))
}

func folderRank(name string) int {
	if strings.HasSuffix(name, "/") {
		return 1
	}
	return 0
}

// conclude reviews the draft, if it changed, and ends the task. It returns with
// the task still active if the owner asks for more instead.
func (t *task) conclude() error {
	for {
		due, err := t.reviewDue()
		if err != nil {
			return err
		}
		if !due {
			return t.end()
		}
		if err := t.review(); err != nil {
			return err
		}
	}
}

func (t *task) reviewDue() (bool, error) {
	if paths, applied := t.workspace.Applied(t.id); applied {
		return false, t.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
			if s.Task.Applied != nil {
				return nil, nil
			}
			// A crash came between the apply and its record.
			id, _ := s.Task.NextReview()
			result := &api.Result{Call: id, Tool: applyDraft, Effect: api.Apply, Outcome: api.Succeeded, Applied: append([]string{}, paths...)}
			if call := s.Task.Call(id); call != nil && call.Asked != nil && call.Asked.Answer != nil {
				_, left, _ := api.Choose(call.Asked.Changes, call.Asked.Answer.Only) // with no choice, nothing is left
				result.Text = leftOut(left)
			}
			return []api.Step{{Result: result}}, t.record(auditEntry(t.id, result))
		})
	}
	if t.is(func(s *conversation.State) bool { return s.Task.Discarded() || s.Unread() != nil }) {
		return false, nil
	}
	changed, err := t.draft.Changed()
	return changed || err != nil, nil // the review will say what is wrong
}

// review has the draft applied, if policy or the owner says so. Whatever goes
// wrong, only the owner throws a draft away.
func (t *task) review() error {
	id := conversation.Read(t.conversation, func(s *conversation.State) string {
		id, _ := s.Task.NextReview()
		return id
	})
	c := t.newCall(api.ByBroker, api.Call{ID: id, Tool: applyDraft})
	_, failed := c.run(t.life)
	if err := errors.Join(t.journal.Ready(), t.life.Err()); err != nil {
		return err
	}
	if outcome := outcomeOf(failed); c.begun || outcome != api.Errored && outcome != api.Refused {
		return nil
	}
	_, err := t.ask(t.life, api.Request{
		Kind: api.Review, Tool: applyDraft, Binding: "retry " + id, Summary: "The draft cannot be applied as it is",
		Reasons: []string{failed.Error(), "allow to try again, deny to discard the draft, or say what to change"},
	})
	if errors.Is(err, errWithdrawn) {
		return nil
	}
	return err
}
