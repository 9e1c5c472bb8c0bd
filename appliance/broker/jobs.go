package broker

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/schedule"
)

// jobs is the broker's hold on the schedule.
type jobs struct {
	*schedule.Keeper
	// files are those that say what runs when.
	files []string
}

func (b *Broker) openJobs(o Options) {
	b.jobs = &jobs{
		Keeper: schedule.New(schedule.Options{
			Host: jobHost{b}, Journal: b.journal, Grants: b.grants, Files: b.files.Folder, Now: time.Now, Life: b.life,
			Settings: func() config.Schedule { return b.settings().Schedule },
		}),
		files: []string{b.files.Path(api.ProactiveFile), b.files.Path(api.UserFile), o.Home.ConfigFile()},
	}
}

// Schedule returns the keeper of the jobs.
func (b *Broker) Schedule() *schedule.Keeper { return b.jobs.Keeper }

// RunSchedule runs what is due until ctx ends.
func (b *Broker) RunSchedule(ctx context.Context) {
	var watching sync.WaitGroup
	watching.Go(func() { b.jobs.Watch(ctx, b.jobs.files...) })
	b.jobs.Run(ctx)
	watching.Wait()
}

// Zone returns the owner's time zone.
func (b *Broker) Zone() *time.Location {
	zone, _ := schedule.Zone(b.settings().Schedule, b.files.Folder) // `schedule list` tells of a bad one
	return zone
}

// SetJob makes or changes a job for the owner.
func (b *Broker) SetJob(change api.JobChange) (api.Scheduled, error) {
	return b.reschedule("add", func() (api.Scheduled, error) { return b.jobs.Set(change, "") })
}

// Remind sets a reminder for the owner.
func (b *Broker) Remind(r api.Reminder) (api.Scheduled, error) {
	return b.reschedule("remind", func() (api.Scheduled, error) { return b.jobs.Remind(r, schedule.Origin{}) })
}

// OrderJob runs, pauses, resumes or removes a job for the owner.
func (b *Broker) OrderJob(id string, order api.JobOrder) (api.Scheduled, error) {
	return b.reschedule(string(order), func() (api.Scheduled, error) { return b.jobs.Command(id, order) })
}

func (b *Broker) reschedule(verb string, do func() (api.Scheduled, error)) (job api.Scheduled, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "schedule " + verb}, func() (_ string, err error) {
		job, err = do()
		facts := []string{job.ID, job.When, job.Tier.Name()}
		for _, g := range job.Grants {
			facts = append(facts, g.ID+" to "+string(g.Effect)+" "+g.Destination)
		}
		return strings.Join(facts, ", "), err
	})
	return job, err
}

// UndoPlan takes back the agent's latest change to Goals, Plan or Status.
func (b *Broker) UndoPlan() (section string, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "schedule undo"}, func() (_ string, err error) {
		section, err = b.jobs.UndoSection()
		return "Undo " + section, err
	})
	return section, err
}

// Origin tells the schedule about a task that adds to it.
func (b *Broker) Origin(task string) (schedule.Origin, error) {
	p, err := jobHost{b}.Progress(task)
	if p == nil {
		return schedule.Origin{}, cmp.Or(err, errStopped)
	}
	return schedule.Origin{Unattended: p.Job != nil, Sources: p.Sources}, nil
}

// clearance returns once a job that asks first has been approved.
func (t *task) clearance(ctx context.Context) error {
	job := t.thread.task().Job
	if job == nil || job.Gate == nil {
		return nil
	}
	return t.pause(ctx, api.Request{
		Kind: api.Approval, Tool: "schedule", Binding: "start " + t.id,
		Summary: job.Gate.Summary, Reasons: []string{job.Gate.Reason}, Preview: job.Gate.Preview,
	})
}

// paused is told each time that a task's turn has ended, or it asks the owner.
func (t *task) paused() {
	if !t.is(func(s *conversation.State) bool { return s.Find(t.id).Job != nil }) {
		return
	}
	if err := t.jobs.Settle(); err != nil && t.journal.Ready() == nil {
		slog.Error("a job's run could not be noted", "error", t.brief(err.Error()))
	}
}
