package broker

import (
	"errors"
	"time"

	"github.com/factotum/factotum/appliance/conversation"
)

// Still lets a backup see one moment of the home. Neither function runs beside
// a reset or a change of an app's version, and the second runs with no apply,
// undo, distillation or record half made. Tasks go on, until they need one of those.
func (b *Broker) Still(apps func() error, rest func(copyJournal func(to string) error) error) error {
	b.files.replacing.Lock()
	defer b.files.replacing.Unlock()
	return b.apps.Hold(func() error {
		if err := apps(); err != nil {
			return err
		}
		return b.memories.distiller.Hold(func() error {
			return b.files.scribe.Pause(func() error {
				return b.workspace.Hold(func() error { return rest(b.journal.CopyTo) })
			})
		})
	})
}

// Prune removes the undo data that is past its bounds, and the drafts and
// scratch of the tasks whose last turn was before a time.
func (b *Broker) Prune(undoBefore time.Time, undoRoom int64, draftsBefore time.Time) error {
	active := func(id string) bool {
		task, _, err := conversation.Tasks.Get(b.journal, id)
		return err != nil || task.Status.Active()
	}
	return errors.Join(b.workspace.Prune(undoBefore, undoRoom, active), b.workspace.Sweep(func(id string) bool {
		task, found, _ := conversation.Tasks.Get(b.journal, id) // what is no task's waits for the next start
		return !found || task.Status.Active() || task.Updated.After(draftsBefore)
	}))
}
