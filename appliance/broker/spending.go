package broker

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/ledger"
	"github.com/factotum/factotum/internal/amount"
)

func (b *Broker) openSpending() {
	b.spending = ledger.New(b.journal, func() time.Time { return time.Now().In(b.Zone()) }, func() api.Allowance {
		models := b.settings().Models
		return api.Allowance{Cost: api.Dollars(models.DailyDollars), Unpriced: models.DailyTokens}
	})
}

// Spending reports on the last days, today included.
func (b *Broker) Spending(days int) (api.Spending, error) {
	const maxDays = 3660
	if days < 1 || days > maxDays {
		return api.Spending{}, api.BadInput("the number of days must be from 1 to %d", maxDays)
	}
	report, err := b.spending.Report(days)
	for i, share := range report.Tasks {
		task, _, err := conversation.Tasks.Get(b.journal, share.Task)
		if err != nil {
			return report, err
		}
		report.Tasks[i].Title = task.Title
	}
	return report, err
}

// admit makes room for a request under the daily cap, at which it waits for the owner.
func (t *task) admit(ctx context.Context, to api.Provider, request []byte) (*ledger.Hold, error) {
	for {
		hold, standing, err := t.spending.Admit(ctx, to.Model, t.provider.Expect(to, request))
		if err != nil || hold != nil {
			return hold, err
		}
		limit, setting := capPassed(standing, 1)
		err = t.pause(ctx, api.Request{
			Kind: api.Budget, Tool: api.DailyCap, Binding: "spending " + standing.Round(),
			Summary: "Today's spending has reached the daily cap of " + limit + ". Continue with as much again for today, or abort?",
			Reasons: []string{"it reached " + setting},
		})
		if err != nil {
			return nil, err
		}
		if err := t.spending.Continue(standing); err != nil {
			return nil, err
		}
	}
}

// capPassed names the cap of which so much is used, and its setting, if there is one.
func capPassed(s ledger.Standing, part float64) (limit, setting string) {
	switch dollars, tokens := s.Past(part); {
	case dollars:
		return s.Limit.Cost.String(), "Models.DailyDollars"
	case tokens:
		return amount.Of(s.Limit.Unpriced, "token") + " of unknown price", "Models.DailyTokens"
	}
	return "", ""
}

// warnOfCap tells each task that spends once four fifths of the cap are gone,
// since it may be work in the background that used them.
func (t *task) warnOfCap(usage api.Usage) error {
	if usage.Dollars == 0 && usage.Amount().Unpriced == 0 {
		return nil
	}
	standing, err := t.spending.Standing()
	limit, setting := capPassed(standing, 0.8)
	if err != nil || limit == "" {
		return err
	}
	return t.mention(fmt.Sprintf("Spending on %s has passed 80%% of the daily cap of %s (%s).", standing.Date, limit, setting))
}

// mention gives the owner a notice, unless it is empty or the task has had it.
func (t *task) mention(text string) error {
	if text == "" {
		return nil
	}
	text = t.brief(text)
	return t.conversation.Record(func(s *conversation.State) ([]api.Step, error) {
		if inTask(s, func(step api.Step) bool { return step.Notice != nil && step.Notice.Text == text }) {
			return nil, nil
		}
		return []api.Step{{Notice: &api.Notice{Text: text}}}, nil
	})
}

// inTask reports whether a step of the latest task matches.
func inTask(s *conversation.State, matches func(api.Step) bool) bool {
	for _, step := range slices.Backward(s.Steps) {
		if matches(step) || step.Begun != nil {
			return step.Begun == nil
		}
	}
	return false
}
