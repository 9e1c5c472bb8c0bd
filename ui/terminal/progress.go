package terminal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// progress shows a model's task: its answers on stdout, the rest on stderr.
type progress struct {
	*app
	task  string
	typed string // as much of the next reply as is on the screen
	open  bool   // the cursor is not at the start of a line
}

func (p *progress) show(e api.Event) {
	switch {
	case e.Task != nil && e.Task.ID != p.task:
		p.task = e.Task.ID
		p.log.line(faint, "Working on %s", p.task)
	case e.Typing != nil && p.out.terminal && !p.json:
		p.typing(*e.Typing)
	case e.Step == nil || e.Step.Usage != nil:
	case e.Step.Reply != nil:
		p.reply(*e.Step.Reply)
	default:
		p.flush()
		showStep(p.log, *e.Step)
	}
}

func (p *progress) typing(t api.Typing) {
	if t.Restart {
		p.restart()
	}
	p.typed += t.Text
	p.print(t.Text)
}

func (p *progress) restart() {
	if p.typed != "" {
		p.flush()
		p.log.line(faint, "That reply was dropped. Starting again.")
		p.typed = ""
	}
}

func (p *progress) reply(r api.Reply) {
	if !strings.HasPrefix(r.Text, strings.TrimRight(p.typed, " \n")) {
		p.restart()
	}
	switch {
	case p.typed == "" && len(r.Calls) > 0:
		p.log.quote(r.Text, all(plain))
	case !p.json:
		p.print(r.Text[min(len(p.typed), len(r.Text)):])
		p.flush()
	}
	p.typed = ""
}

func (p *progress) print(text string) {
	if text != "" {
		p.out.text(plain, text)
		p.open = !strings.HasSuffix(text, "\n")
	}
}

func (p *progress) flush() {
	if p.open {
		p.print("\n")
	}
}

// showStep prints what the broker did, as opposed to what anyone said.
func showStep(s *screen, step api.Step) {
	switch {
	case step.Started != nil:
		indent := ""
		if step.Started.Call.Parent != "" {
			indent = "  "
		}
		s.line(faint, "%s→ %s", indent, cmp.Or(step.Started.Summary, step.Started.Call.Tool))
	case step.Result != nil && step.Result.Outcome != api.Succeeded:
		s.line(red, "✗ %s: %s", cmp.Or(step.Result.Summary, step.Result.Tool), cmp.Or(step.Result.Error, string(step.Result.Outcome)))
	case step.Plan != nil:
		showPlan(s, step.Plan.Items)
	case step.Notice != nil:
		s.line(yellow, "! %s", step.Notice.Text)
	}
}

func showPlan(s *screen, items []api.PlanItem) {
	s.line(bold, "Plan")
	for _, item := range items {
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
func some(names []string) string {
	const most = 5
	if len(names) > most {
		names = append(slices.Clone(names[:most]), "more")
	}
	return strings.Join(names, ", ")
}
