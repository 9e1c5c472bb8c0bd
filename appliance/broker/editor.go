package broker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/home"
	"github.com/factotum/factotum/appliance/memory/entry"
)

// shownBytes is how much of a record's end the owner is shown.
const shownBytes = 256 << 10

func editable(name string) bool {
	return name == api.MissionTemplate || slices.Contains(api.OwnerFiles, name)
}

// AgentFile returns one of the twelve files or, of a long record, its end.
func (b *Broker) AgentFile(name string) (f api.AgentFile, err error) {
	f = api.AgentFile{Name: name, Editable: editable(name)}
	switch {
	case f.Editable:
		f.Text, err = b.files.Lines(name)
	case slices.Contains(api.Records, name):
		b.files.scribe.Flush()
		f.Text, f.Cut, err = b.files.Tail(name, shownBytes)
	default:
		err = api.NotFound("%q is not one of the agent's files", name)
	}
	f.Version, f.Text = audit.Digest(f.Text), b.vault.ScrubPasted(home.LineFeeds(f.Text))
	return f, err
}

// SaveAgentFile replaces one of the owner's files, and keeps its line ends.
func (b *Broker) SaveAgentFile(f api.AgentFile) (api.AgentFile, error) {
	switch limit := home.Limit(f.Name); {
	case !editable(f.Name):
		return f, api.BadInput("%q is not one of the owner's files", f.Name)
	case strings.ContainsRune(f.Text, 0):
		return f, api.BadInput("the text holds a null character")
	case int64(len(f.Text)+strings.Count(f.Text, "\n")) > limit: // with CRLF too
		return f, api.BadInput("%s may have at most %d KiB", f.Name, limit>>10)
	case b.vault.ScrubPasted(f.Text) != f.Text:
		return f, api.BadInput("nothing was saved, because the text holds what looks like a key").WithHint("Take it out: keys belong in the vault")
	}
	if err := b.ForOwner(api.AuditEntry{Tool: "edit"}, func() (string, error) {
		var stale error
		err := b.files.Edit(f.Name, func(now string) string {
			switch {
			case audit.Digest(now) != f.Version:
				stale = api.Conflict("nothing was saved, because %s has changed since you opened it", f.Name)
				return now
			case strings.Contains(now, "\r\n"):
				return strings.ReplaceAll(home.LineFeeds(f.Text), "\n", "\r\n")
			}
			return f.Text
		})
		return "Edit " + f.Name, cmp.Or(err, stale)
	}); err != nil {
		return f, err
	}
	return b.AgentFile(f.Name)
}

// RecentMessages returns the owner's latest messages, from the record that forgetting reaches.
func (b *Broker) RecentMessages() ([]string, error) {
	const most = 100
	talk, err := b.AgentFile(api.TalkFile)
	messages := []string{}
	for e := range entry.Conversation.Parse(talk.Text) {
		if e.Trusted {
			messages = append(messages, e.Text)
		}
	}
	return messages[max(0, len(messages)-most):], err
}
