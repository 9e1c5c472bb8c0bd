package broker

import (
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/schedule/calendar"
)

// Journal returns the store, in which messengers keep their queues.
func (b *Broker) Journal() *journal.Journal { return b.journal }

// Telling judges and records a message to the owner's chat, and returns nil if it may go.
func (b *Broker) Telling(platform, content string) error {
	d := policy.Decide(policy.Action{Effect: api.Tell}, policy.Facts{}, b.settings().Rules)
	return b.recordOnDisk(api.AuditEntry{
		Caller: api.ByBroker, Tool: "messenger", Verdict: d.Verdict, Summary: "Message you on " + platform, Reasons: d.Reasons,
		Effect: api.Tell, Destination: "your chat on " + platform, Payload: audit.Digest(content),
	})
}

// Followers counts the consoles, terminals and chats that have a conversation open.
func (b *Broker) Followers(conversation string) int {
	b.mu.Lock()
	th := b.threads[conversation]
	b.mu.Unlock()
	if th == nil {
		return 0
	}
	return th.Followers()
}

// QuietUntil returns the end of the quiet hours, or now if it is not within them.
func (b *Broker) QuietUntil(now time.Time) time.Time {
	hours, _ := calendar.NewHours(b.settings().Schedule.QuietHours) // the settings were checked
	if now = now.In(b.Zone()); hours.Hold(now) {
		return hours.End(now)
	}
	return now
}
