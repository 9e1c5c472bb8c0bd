package schedule

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/schedule"
	"github.com/factotum/factotum/appliance/schedule/proactive"
	"github.com/factotum/factotum/appliance/tool"
)

type planInput struct {
	Section string `json:"section" jsonschema:"Plan, Status or Goals"`
	Text    string `json:"text" jsonschema:"all of the section, without headings"`
}

func (in planInput) section() proactive.Section {
	for _, s := range proactive.Sections {
		if strings.EqualFold(strings.TrimSpace(in.Section), string(s)) {
			return s
		}
	}
	return ""
}

func writePlan(b Broker) *tool.Tool {
	return tool.New(tool.Spec[planInput]{
		Name: "write_plan", Ordered: true,
		Description: "Replace the Plan, the Status or the Goals in PROACTIVE.md. Goals change only if the owner approves.",
		Describe: func(_ *tool.Call, in planInput) (policy.Action, error) {
			switch s := in.section(); s {
			case "":
				return policy.Action{}, errors.New("the section is Plan, Status or Goals")
			case proactive.Goals:
				diff, err := b.Schedule().SectionDiff(s, in.Text)
				return policy.Action{Effect: api.Amend, Summary: "Change your Goals", Preview: diff}, err
			default:
				return policy.Action{Effect: api.Tell, Summary: "Write the " + string(s)}, nil
			}
		},
		Perform: func(_ context.Context, _ *tool.Call, in planInput) (tool.Result, error) {
			return tool.Result{}, b.Schedule().WriteSection(in.section(), in.Text)
		},
	})
}

func proposeWork(b Broker) *tool.Tool {
	return tool.New(tool.Spec[schedule.Proposal]{
		Name: "propose_work", Ordered: true,
		Description: "Propose work that the owner has not asked for. Its scores decide whether it runs later, asks first or is skipped.",
		Describe: func(c *tool.Call, in schedule.Proposal) (policy.Action, error) {
			action := policy.Action{Effect: api.Tell, Summary: "Propose " + in.Name}
			origin, errOrigin := b.Origin(c.Task)
			task, errTask := b.Task(c.Task)
			// Only a planner is there to propose. Elsewhere a page could start work
			// that runs unattended, and that proposes itself again each day.
			plans := task.Job != nil && slices.Contains(task.Job.Tools, "propose_work")
			if !plans && (origin.Unattended || len(origin.Sources) > 0) {
				action.Effect, action.Preview = api.Amend, in.Instruction
			}
			return action, cmp.Or(errOrigin, errTask)
		},
		Perform: func(_ context.Context, c *tool.Call, in schedule.Proposal) (result tool.Result, err error) {
			origin, err := b.Origin(c.Task)
			if err == nil {
				result.Text, err = b.Schedule().Propose(in, origin)
			}
			return result, err
		},
	})
}
