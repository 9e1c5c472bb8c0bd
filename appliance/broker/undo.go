package broker

import (
	"cmp"
	"log/slog"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
)

// undoing holds the id of each task whose undo is under way. An undo changes
// apps' data, the workspace and the journal, so after a crash it is finished.
const undoing journal.Table[string] = "undoing"

// Undo takes back a task's applied draft and its changes to apps' data or, with no id, the latest task's.
func (b *Broker) Undo(id string) (api.Task, error) {
	if id == "" {
		latest, _ := b.workspace.Latest()
		if id = max(latest, b.apps.LatestTask(b.life)); id == "" {
			return api.Task{}, api.NotFound("there is nothing to undo")
		}
	}
	th, err := b.holdTask(id)
	if err != nil {
		return api.Task{}, err
	}
	defer b.release(th)
	if err := b.journal.Healthy(); err != nil {
		return api.Task{}, err
	}
	if err := b.journal.Write(undoing.Put(id, id)); err != nil {
		return api.Task{}, err
	}
	var inApps api.AppUndo
	err = b.ForOwner(api.AuditEntry{Task: id, Tool: "undo"}, func() (summary string, err error) {
		summary, inApps, err = b.takeBack(th, id, b.workspace.Undo)
		return summary, err
	})
	task := conversation.Read(th.Conversation, func(s *conversation.State) api.Task { return s.Find(id).Task })
	task.InApps = inApps
	return task, cmp.Or(err, b.journal.Commit(undoing.Delete(id)))
}

// finishUndos deals with those that the last broker began.
func (b *Broker) finishUndos() {
	ids, err := undoing.Last(b.journal, 0)
	for _, id := range ids {
		err = cmp.Or(err, b.finishUndo(id))
	}
	if err != nil {
		slog.Error("an undo that was cut short could not be finished", "error", b.brief(err.Error()))
	}
}

// finishUndo does not wait for the disk, which may be full: the log has had the owner's order since the undo began.
func (b *Broker) finishUndo(id string) error {
	th, err := b.holdTask(id)
	if err != nil {
		return err
	}
	defer b.release(th)
	summary, _, err := b.takeBack(th, id, b.workspace.FinishUndo)
	return cmp.Or(err, b.recordOutcome(api.AuditEntry{Task: id, Caller: api.ByOwner, Tool: "undo"}, summary, err), b.journal.Write(undoing.Delete(id)))
}

func (b *Broker) takeBack(th *thread, id string, files func(task string) ([]string, error)) (summary string, inApps api.AppUndo, err error) {
	var paths []string
	_, applied := b.workspace.Applied(id)
	if inApps, err = b.undoInApps(id); err == nil && (applied || inApps == api.AppUndo{}) {
		paths, err = files(id)
	}
	if err == nil {
		err = cmp.Or(th.Record(noteUndone(id)), b.updateApps(id, "Undid: ", paths))
	}
	return "Undo " + cmp.Or(strings.Join(paths, ", "), "changes to apps' data"), inApps, err
}

func noteUndone(id string) conversation.Change {
	return func(s *conversation.State) ([]api.Step, error) {
		if s.Find(id).Undone {
			return nil, nil
		}
		return []api.Step{{Task: id, Undone: &struct{}{}}}, nil
	}
}
