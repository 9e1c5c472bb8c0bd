package terminal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/internal/amount"
)

// stepPrinter prints what the broker did, as opposed to what anyone said.
type stepPrinter struct {
	plan []api.PlanItem // as last printed
}

func (p *stepPrinter) show(s *screen, step api.Step) {
	switch {
	// What a call tells the owner is printed by itself.
	case step.Started != nil && step.Started.Effect != api.Tell:
		indent := strings.Repeat("  ", len(step.Started.Call.Roles))
		if step.Started.Call.Parent != "" && indent == "" {
			indent = "  "
		}
		s.line(faint, "%s→ %s", indent, cmp.Or(step.Started.Summary, step.Started.Call.Tool))
	case step.Result != nil && step.Result.Outcome != api.Succeeded:
		s.line(red, "✗ %s: %s", cmp.Or(step.Result.Summary, step.Result.Tool), cmp.Or(step.Result.Error, string(step.Result.Outcome)))
	case step.Plan != nil:
		p.showPlan(s, step.Plan.Items)
	case step.Notice != nil:
		showNotice(s, *step.Notice)
	}
}

func showNotice(s *screen, n api.Notice) { s.line(yellow, "! %s", n.Text) }

// showPlan prints a new plan whole, and after that the items that have moved on.
func (p *stepPrinter) showPlan(s *screen, items []api.PlanItem) {
	same := slices.EqualFunc(p.plan, items, func(a, b api.PlanItem) bool { return a.Title == b.Title })
	if !same {
		s.line(bold, "Plan")
	}
	before := p.plan
	p.plan = items
	for i, item := range items {
		if same && item == before[i] {
			continue
		}
		switch item.Status {
		case api.Completed:
			s.line(faint, "  [x] %s", item.Title)
		case api.InProgress:
			s.line(cyan, "  [>] %s", item.Title)
		default:
			s.line(plain, "  [ ] %s", item.Title)
		}
	}
}

// showEnding says where a task stands, and what went wrong on the way.
func showEnding(s *screen, t api.Task) {
	switch t.Status {
	case api.Done:
		s.line(green, "Done.")
	case api.Delivered:
		s.line(green, "Delivered. Close it with: factotum tasks accept %s", t.ID)
	case api.Failed:
		s.line(red, "Failed.")
	case api.Aborted:
		s.line(yellow, "Stopped.")
	default:
		return
	}
	showFailures(s, t.Failures)
	showApplied(s, t)
}

func showApplied(s *screen, t api.Task) {
	if len(t.Applied) > 0 && !t.Undone {
		s.line(plain, "Changed %s. Take it back with: factotum undo %s", some(t.Applied), t.ID)
	}
}

func showFailures(s *screen, failures []string) {
	for _, failure := range failures {
		s.line(red, "  ✗ %s", failure)
	}
}

// some names the first few of a list.
func some(names []string) string { return amount.Some(names, 5) }
