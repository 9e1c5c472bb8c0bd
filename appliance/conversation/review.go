package conversation

import (
	"strconv"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// A review is a call like any other, made by the broker. Its id follows from
// the task's steps, so that after a restart it finds its request and answer.
const reviewPrefix = "review-"

// IsReview reports whether a call is the broker's own, to apply the draft.
func IsReview(call string) bool { return strings.HasPrefix(call, reviewPrefix) }

// NextReview returns the id of the first review that has no result, and the
// result of the one before it.
func (t *Task) NextReview() (id string, previous *api.Result) {
	for n := 1; ; n++ {
		id = reviewPrefix + strconv.Itoa(n)
		call := t.calls[id]
		if call == nil || call.Result == nil {
			return id, previous
		}
		previous = call.Result
	}
}

// Applying reports whether the draft is being applied or has been.
func (t *Task) Applying() bool {
	id, _ := t.NextReview()
	return t.Applied != nil || t.calls[id] != nil && t.calls[id].Started != nil
}

// Discarded reports whether the owner has thrown the task's draft away.
func (t *Task) Discarded() bool { return t.Halted != nil && t.Halted.Discard }
