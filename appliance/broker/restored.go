package broker

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/vault"
)

// Restored readies a journal that comes from a backup, and says what it changed.
// The home that it was taken of went on, so whatever was under way may be done already.
func Restored(j *journal.Journal, keys *vault.Vault, taken time.Time) (notes []string, err error) {
	log, errLog := audit.Open(j, keys.Derive("audit"))
	ids, err := conversation.Active.Last(j, 0)
	if err := errors.Join(errLog, err); err != nil {
		return nil, err
	}
	if report := log.Verify(); !report.Intact {
		notes = append(notes, "The audit log was already broken when the backup was taken: "+report.Problem+".")
	}
	for _, id := range ids {
		c := conversation.Stored(j, id)
		if err := c.Replay(); err != nil {
			return nil, err
		}
		err := c.Record(func(s *conversation.State) ([]api.Step, error) {
			t := s.Task
			if t.Halted != nil || inReview(s) && s.Unread() == nil || t.Status == api.Waiting && !slices.ContainsFunc(t.Calls, approvedAndOpen) {
				if t.Status == api.Waiting {
					notes = append(notes, fmt.Sprintf("%s (%s) still waits for you. You may have answered it since the backup.", t.ID, t.Title))
				}
				return nil, nil
			}
			notes = append(notes, fmt.Sprintf("%s (%s) was under way, and is stopped.", t.ID, t.Title))
			halted := &api.Halted{Reason: "It was under way when the backup was taken, and may have gone on afterwards, so the restore stopped it."}
			return append(withdraw(t, everyRequest), api.Step{Halted: halted}), nil
		})
		if err != nil {
			return nil, err
		}
	}
	b := &Broker{journal: j}
	if b.HostMode().On || b.HostDesktop().On {
		notes = append(notes, "Host mode and the control of this machine's desktop are off.")
	}
	return notes, errors.Join(j.Write(consents.Delete("host"), desktopConsents.Delete("host")), log.Record(api.AuditEntry{
		Caller: api.ByOwner, Tool: "restore", Outcome: api.Succeeded, Summary: "Restore the backup of " + taken.UTC().Format(time.RFC3339),
	}))
}

func approvedAndOpen(c *conversation.Call) bool {
	return c.Asked != nil && c.Asked.Answer != nil && c.Asked.Answer.Allow && c.Started == nil && c.Result == nil
}
