package broker

import (
	"bytes"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
)

const tasksInPage = 50

// isCheckUp reports whether a task is one of the doctor's that went well, which lists leave out.
func isCheckUp(t api.Task) bool {
	return t.Title == api.DoctorTask && t.ExitCode != nil && t.Status == api.Done && t.Applied == nil
}

// TaskPage lists the tasks older than one, or the latest, that have a status or any.
func (b *Broker) TaskPage(status api.Status, before string) (api.TaskPage, error) {
	page := api.TaskPage{Tasks: []api.Task{}}
	mayMatch := func(data []byte) bool { return bytes.Contains(data, []byte(`"status":"`+status)) }
	for entry, err := range conversation.Tasks.Back(b.journal, "", before, mayMatch) {
		switch t := entry.Value; {
		case err != nil:
			return page, err
		case status != "" && t.Status != status:
		case isCheckUp(t):
		case len(page.Tasks) == tasksInPage:
			page.Next = page.Tasks[tasksInPage-1].ID
			return page, nil
		default:
			page.Tasks = append(page.Tasks, t)
		}
	}
	return page, nil
}

// PlanUndo says what Undo would do.
func (b *Broker) PlanUndo(task string) (api.UndoPlan, error) { return b.workspace.UndoPlan(task) }
