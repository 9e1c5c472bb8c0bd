// Package schedule has the tools for recurring tasks, reminders and plans.
package schedule

import (
	"context"
	"fmt"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/schedule"
	"github.com/factotum/factotum/appliance/schedule/calendar"
	"github.com/factotum/factotum/appliance/tool"
)

// Broker is what the tools need of it.
type Broker interface {
	Schedule() *schedule.Keeper
	Origin(task string) (schedule.Origin, error)
	Task(id string) (api.TaskDetail, error)
}

// Tools returns them.
func Tools(b Broker) []*tool.Tool {
	return []*tool.Tool{scheduleTask(b), setReminder(b), listSchedule(b), removeScheduled(b), writePlan(b), proposeWork(b)}
}

func listSchedule(b Broker) *tool.Tool {
	return tool.New(tool.Spec[struct{}]{
		Name: "list_schedule", Description: "List the recurring tasks, reminders and other scheduled jobs, with their ids and next runs.",
		Describe: func(*tool.Call, struct{}) (policy.Action, error) {
			return policy.Action{Effect: api.Tell, Summary: "List the schedule"}, nil
		},
		Perform: func(context.Context, *tool.Call, struct{}) (tool.Result, error) {
			list, err := b.Schedule().List()
			result, lines := tool.Result{Value: list}, []string{"Time zone: " + list.Zone}
			for _, job := range list.Jobs {
				line := "- " + spell(job)
				if job.Instruction != "" {
					line += fmt.Sprintf(" It says: %q", job.Instruction)
				}
				if lines = append(lines, line); len(job.Sources) > 0 {
					result.Source = "a reminder or proposal written after reading " + job.Sources[0]
				}
			}
			result.Text = strings.Join(append(lines, list.Problems...), "\n") + caveat(b)
			return result, err
		},
	})
}

func spell(job api.Scheduled) string {
	text := fmt.Sprintf("%s (%s): %s, at the tier %q.", job.ID, job.Kind, job.When, job.Tier.Name())
	switch {
	case job.Problem != "":
		return job.ID + " cannot run: " + job.Problem
	case !job.Enabled:
		text += " It is paused."
	case !job.Next.IsZero():
		text += " Next: " + calendar.Spell(job.Next) + "."
	}
	if job.Outcome != "" {
		text += " Last: " + job.Outcome + "."
	}
	return text
}

func caveat(b Broker) string {
	if b.Schedule().Running() {
		return ""
	}
	return "\nTell the owner: " + api.NotRunning
}

// taskInput has no tier, which only the owner picks.
type taskInput struct {
	ID          string   `json:"id,omitempty" jsonschema:"of the recurring task to change; what you leave out stays"`
	Name        string   `json:"name,omitempty"`
	Instruction string   `json:"instruction,omitempty" jsonschema:"complete in itself: a run sees nothing of this conversation"`
	Frequency   string   `json:"frequency,omitempty" jsonschema:"hourly, daily, weekly or monthly"`
	Time        string   `json:"time,omitempty" jsonschema:"09:00 in the owner's zone, or :15 if hourly"`
	Day         string   `json:"day,omitempty" jsonschema:"a weekday, or 1 to 31"`
	At          string   `json:"at,omitempty" jsonschema:"in place of a frequency, to run once: tomorrow 09:00, 2027-03-01 09:00, in 2 hours"`
	Enabled     *bool    `json:"enabled,omitempty"`
	Conditions  []string `json:"conditions,omitempty" jsonschema:"weekdays_only, market_hours_only, user_available"`
	Grants      []string `json:"grants,omitempty" jsonschema:"what runs may do unasked: 'apply reports/' (new files there), 'send HOST', 'read HOST', 'organise gmail', 'gmail_send ADDRESS' (a service's tool and one destination)"`
}

func (in taskInput) change(tier *api.Tier) api.JobChange {
	return api.JobChange{
		ID: in.ID, Name: in.Name, Instruction: in.Instruction, Frequency: in.Frequency, Time: in.Time, Day: in.Day, At: in.At,
		Enabled: in.Enabled, Conditions: in.Conditions, Grants: in.Grants, Tier: tier,
	}
}

func scheduleTask(b Broker) *tool.Tool {
	return tool.New(tool.Spec[taskInput]{
		Name: "schedule_task", Ordered: true,
		Description: "Create, change or pause a recurring task (hourly, daily, weekly, monthly), or schedule work for later, once. The owner approves it, and picks its tier.",
		Describe: func(_ *tool.Call, in taskInput) (policy.Action, error) {
			p, err := b.Schedule().Preview(in.change(nil))
			return policy.Action{Effect: api.Amend, Summary: p.Summary, Preview: p.Text, Seal: p.Seal, Tier: &p.Tier}, err
		},
		Perform: func(_ context.Context, c *tool.Call, in taskInput) (tool.Result, error) {
			job, err := b.Schedule().Set(in.change(c.Action.Tier), c.Action.Seal)
			return scheduled(b, job, err)
		},
	})
}

func scheduled(b Broker, job api.Scheduled, err error) (tool.Result, error) {
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Text: "Scheduled " + spell(job) + caveat(b)}, nil
}

func setReminder(b Broker) *tool.Tool {
	type input struct {
		At   string `json:"at" jsonschema:"in the owner's zone: 17:00, tomorrow 09:00, Friday 09:00, 2027-03-01 09:00, in 20 minutes"`
		Text string `json:"text" jsonschema:"what the owner will read"`
	}
	return tool.New(tool.Spec[input]{
		Name: "set_reminder", Ordered: true,
		Description: "Schedule a reminder: the owner gets the text at that time, word for word.",
		Describe: func(_ *tool.Call, in input) (policy.Action, error) {
			return policy.Action{Effect: api.Tell, Summary: "Set a reminder for " + in.At}, nil
		},
		Perform: func(_ context.Context, c *tool.Call, in input) (tool.Result, error) {
			origin, err := b.Origin(c.Task)
			if err != nil {
				return tool.Result{}, err
			}
			job, err := b.Schedule().Remind(api.Reminder(in), origin)
			return scheduled(b, job, err)
		},
	})
}

func removeScheduled(b Broker) *tool.Tool {
	type input struct {
		ID string `json:"id" jsonschema:"from list_schedule"`
	}
	return tool.New(tool.Spec[input]{
		Name: "remove_scheduled", Ordered: true,
		Description: "Cancel a reminder, or delete a recurring or one-off task.",
		Describe: func(c *tool.Call, in input) (policy.Action, error) {
			job, err := b.Schedule().Find(in.ID)
			if err != nil {
				return policy.Action{}, err
			}
			if job.Kind == api.BuiltInJob {
				return policy.Action{}, fmt.Errorf("%s is built in, and only the owner can turn it off", job.ID)
			}
			action := policy.Action{Effect: api.Amend, Summary: fmt.Sprintf("Remove the job %s, %s", job.ID, job.When), Preview: job.Instruction}
			// A page must not be able to make the owner miss a reminder.
			origin, err := b.Origin(c.Task)
			if job.Kind == api.ReminderJob && !origin.Unattended && len(origin.Sources) == 0 {
				action.Effect = api.Tell
			}
			return action, err
		},
		Perform: func(_ context.Context, _ *tool.Call, in input) (tool.Result, error) {
			if _, err := b.Schedule().Command(in.ID, api.RemoveJob); err != nil {
				return tool.Result{}, err
			}
			return tool.Result{Text: "Removed."}, nil
		},
	})
}
