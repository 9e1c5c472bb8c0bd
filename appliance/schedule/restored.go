package schedule

import (
	"fmt"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
)

// Restored has a schedule that comes from a backup start from now, since the
// home that it was taken of may have run what fell due meanwhile. It says what it paused.
func Restored(j *journal.Journal, now time.Time) (notes []string, err error) {
	all, err := states.Last(j, 0)
	if err != nil {
		return nil, err
	}
	var ops []journal.Op
	for _, s := range all {
		if s.Open != nil && s.Open.Order != nil {
			if _, begun, err := conversation.Tasks.Get(j, s.Open.Order.Task); err != nil {
				return nil, err
			} else if !begun {
				s.Open = nil
			}
		}
		switch {
		case s.Once == nil:
			s.Covered, s.Missed, s.Owed = now, false, false
		case s.Open == nil && !s.Paused && s.Once.At.Before(now):
			s.Paused = true
			notes = append(notes, fmt.Sprintf("%s (%s) fell due since the backup, and is paused. `factotum schedule resume %[1]s` runs it.", s.Key, s.Once.Name))
		}
		ops = append(ops, states.Put(s.Key, s))
	}
	return notes, j.Write(ops...)
}

// Warn gives the owner a notice of a failure that is no job's.
func (k *Keeper) Warn(title, text string) error {
	_, err := do(k, func() (struct{}, error) {
		return struct{}{}, k.save(k.state("problems"), api.JobNotice{Kind: api.FailureNotice, Title: title, Text: text})
	})
	return err
}
