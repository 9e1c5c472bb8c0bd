package conversation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/factotum/factotum/appliance/api"
)

// substantial is the number of actions from which a task that changed nothing
// stays open for the owner to accept.
const substantial = 5

// Outcome returns how the task would end now. It rests on recorded results
// alone, so nothing that the model says can improve it.
func (t *Task) Outcome() api.Ended {
	ended := api.Ended{Status: api.Done, Failures: t.Unresolved()}
	failed, lastSuccess := t.unresolved()
	// A look-up that found nothing is listed, but does not fail a task that
	// went on to find what it needed elsewhere.
	grave := func(c failure) bool {
		if c.Tool == "update_plan" || c.followed { // the plan is no part of the work
			return false
		}
		lookup := looksUp(c.Result.Effect)
		return !lookup || c.Result.Outcome != api.Errored || cmp.Or(c.began, c.ended) > lastSuccess
	}
	switch {
	case t.Halted != nil && t.Halted.ByOwner:
		ended.Status = api.Aborted
	case t.Halted != nil || slices.ContainsFunc(failed, grave):
		ended.Status = api.Failed
	case t.Applied == nil && !t.Exec && t.Actions >= substantial:
		ended.Status = api.Delivered
	}
	return ended
}

func looksUp(e api.Effect) bool {
	return e == api.Read || e == api.Browse || e == api.Search || e == api.Fetch || e == api.Locate
}

// Unresolved describes what went wrong and was not put right.
func (t *Task) Unresolved() []string {
	const most = 20
	failures := []string{}
	failed, _ := t.unresolved()
	for i, c := range failed {
		if len(failures) == most {
			failures = append(failures, fmt.Sprintf("and %d more", len(failed)-i))
			break
		}
		text := cmp.Or(c.Result.Summary, c.Tool) + ": " + c.Result.Error
		if c.followed {
			text += " (something else went there later)"
		}
		if !slices.Contains(failures, text) {
			failures = append(failures, text)
		}
	}
	if t.Halted != nil {
		failures = append(failures, t.Halted.Reason)
	}
	return failures
}

// failure is a call that was not put right.
type failure struct {
	*Call
	// followed says that it was a send, and that a different one to the same place
	// then succeeded. Only the owner can tell whether that was a correction.
	followed bool
}

// unresolved returns the failed calls after which no call with the same aim
// began and succeeded, and the step at which the last look-up or run succeeded.
func (t *Task) unresolved() (failed []failure, lastSuccess int) {
	type aim struct {
		tool   string
		effect api.Effect
		target string
	}
	aims := func(c *Call) (exact, loose aim) {
		return aim{effect: c.Result.Effect, target: c.Result.Target}, aim{tool: c.Tool}
	}
	reached, repeated := map[aim]int{}, map[string]int{}
	for _, c := range t.Calls {
		if c.Result != nil && c.Result.Outcome == api.Succeeded {
			exact, loose := aims(c)
			reached[exact], reached[loose] = max(reached[exact], c.began), max(reached[loose], c.began)
			repeated[c.Result.Arguments] = max(repeated[c.Result.Arguments], c.began)
			if effect := c.Result.Effect; c.Parent == "" && (looksUp(effect) || effect == api.Compute) {
				lastSuccess = max(lastSuccess, c.ended)
			}
		}
	}
	for _, c := range t.Calls {
		if c.Result == nil || c.Result.Outcome == api.Succeeded || IsReview(c.ID) || t.handedOn(c) {
			continue
		}
		goal, loose := aims(c)
		if c.Result.Effect == "" { // it failed before its aim was known
			goal = loose
		}
		if followed := reached[goal] >= c.ended; !followed || c.bounced() && repeated[c.Result.Arguments] < c.ended {
			failed = append(failed, failure{c, followed})
		}
	}
	return failed, lastSuccess
}

func (c *Call) bounced() bool {
	return (c.Result.Effect == api.Send || c.Result.Effect == api.Pay) && (c.Result.Outcome == api.Errored || c.Result.Outcome == api.Interrupted)
}

// handedOn reports whether a call continued another, which has the same result.
func (t *Task) handedOn(c *Call) bool {
	parent := t.calls[c.Parent]
	return parent != nil && parent.Tool == c.Tool && parent.Result != nil
}
