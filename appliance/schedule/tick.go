package schedule

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/schedule/calendar"
	"github.com/factotum/factotum/internal/lazy"
)

const (
	// glance is how often the clock is read. A timer stands still while a
	// laptop sleeps, and knows nothing of a clock that is set.
	glance = time.Minute
	// longestSleep bounds how long a change of the system's zone goes unseen.
	longestSleep = time.Hour
	// available is how long after a conversation the owner counts as at hand.
	available = time.Hour
)

// Wake has Run look at the files and the settings again. It does not block.
func (k *Keeper) Wake() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// Run starts what is due until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	k.setRunning(true)
	defer k.setRunning(false)
	for ctx.Err() == nil {
		next, err := do(k, k.tick)
		if err != nil && !errors.Is(err, journal.ErrClosed) {
			slog.Error("the schedule is held up", "error", err)
		}
		if err != nil {
			next = k.o.Now().Add(glance)
		}
		if k.o.Journal.Healthy() != nil && k.o.Journal.Await(ctx) == nil {
			continue
		}
		k.sleep(ctx, next)
	}
}

func (k *Keeper) setRunning(running bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running = running
}

func (k *Keeper) sleep(ctx context.Context, until time.Time) {
	for left := until.Sub(k.o.Now()); left > 0; {
		select {
		case <-ctx.Done():
			return
		case <-k.wake:
			return
		case <-time.After(min(left, glance)):
		}
		before := left
		if left = until.Sub(k.o.Now()); left > before { // the clock was set back
			return
		}
	}
}

// tick starts what is due, and returns when there is next something to do.
func (k *Keeper) tick() (time.Time, error) {
	for _, j := range k.jobs {
		if due := k.next(j); !due.IsZero() && !due.After(k.now) && k.states[j.Key] != nil {
			if err := k.fire(j, due); err != nil {
				return k.now, err
			}
		}
	}
	if err := errors.Join(k.tellProblems(), k.settle(), k.gather(), k.o.Journal.Sync()); err != nil {
		return k.now, err
	}
	soonest := k.now.Add(longestSleep)
	times := []time.Time{k.heldUntil()}
	for _, j := range k.jobs {
		times = append(times, k.next(j))
	}
	for _, t := range times {
		if !t.IsZero() && t.Before(soonest) {
			soonest = t
		}
	}
	return soonest, nil
}

// fire deals with all of a job's times up to now, with at most one run.
func (k *Keeper) fire(j job, due time.Time) error {
	since := j.Covered
	if j.Once == nil {
		for t := due; j.Rule.Frequency != calendar.Hourly && !j.Missed && !t.IsZero() && !t.After(k.now); t = k.after(j, t) {
			j.Date = t.Format(time.DateOnly)
		}
		j.Covered, j.Missed = k.now, false
	}
	switch {
	case j.Open != nil:
		return k.save(j.state)
	case !inSeason(j.Task, k.now):
		return k.pass(j, "skipped: its conditions no longer held")
	case has(j.Task, userAvailable) && !k.ownerAtHand():
		j.Owed = true
		return k.pass(j, "put off until you are at hand")
	case j.isPlanner() && !k.worthPlanning(since):
		return k.pass(j, "nothing to plan")
	}
	return k.start(j)
}

func (k *Keeper) ownerAtHand() bool { return k.now.Sub(k.o.Host.OwnerSeen()) < available }

// pass ends a job's turn without a task.
func (k *Keeper) pass(j job, outcome string) error {
	j.Last = last{At: k.now, Outcome: outcome}
	return k.save(j.state)
}

// beat starts the work that has no time of its own.
func (k *Keeper) beat(pulse job) error {
	outcome := "nothing due"
	for _, j := range k.jobs {
		proposed := j.kind == api.ProposedJob && k.states[j.Key] != nil
		if j.active() && j.Open == nil && (proposed || j.Owed && inSeason(j.Task, k.now) && k.ownerAtHand()) {
			if err := k.start(j); err != nil {
				return err
			}
			outcome = "started what was due"
		}
	}
	return k.pass(pulse, outcome)
}

// tellProblems gives a notice of each problem once, for as long as it lasts.
func (k *Keeper) tellProblems() error {
	problems := slices.Clone(k.problems)
	for _, j := range k.jobs {
		if j.Problem != nil {
			problems = append(problems, j.Problem)
		}
	}
	s := k.state("problems")
	var lasting []string
	var news []api.JobNotice
	for _, problem := range problems {
		// A problem that an edit only moved to another line is no news.
		mark := audit.Digest(lineNumber().ReplaceAllString(problem.Error(), ""))
		if lasting = append(lasting, mark); !slices.Contains(s.Told, mark) {
			news = append(news, api.JobNotice{Kind: api.FailureNotice, Title: "The schedule has a problem", Text: problem.Error()})
		}
	}
	if slices.Equal(lasting, s.Told) {
		return nil
	}
	s.Told = lasting
	return k.save(s, news...)
}

var lineNumber = lazy.Regexp(`line \d+`)
