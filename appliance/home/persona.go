package home

import (
	"errors"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// topicRoom bounds the bytes that AGENT.md's headings take in a prompt.
const topicRoom = 2000

// Persona reads what every prompt holds, as the files are now.
func (f Folder) Persona() (api.Persona, error) {
	soul, errSoul := f.Read(api.SoulFile)
	user, errUser := f.Read(api.UserFile)
	manual, errManual := f.Read(api.ManualFile)
	return api.Persona{
		Soul: strings.TrimSpace(LineFeeds(soul)), User: strings.TrimSpace(LineFeeds(user)), Topics: topics(LineFeeds(manual)),
	}, errors.Join(errSoul, errUser, errManual)
}

// LineFeeds ends each line as Unix does. A lone carriage return ends one only
// in a text that has no line feed, so that it cannot start an entry of a record.
func LineFeeds(text string) string {
	if !strings.Contains(text, "\n") {
		return strings.ReplaceAll(text, "\r", "\n")
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func topics(manual string) (list []api.Topic) {
	number, room, fenced := 0, topicRoom, false
	for line := range strings.Lines(manual) {
		number++
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if title, ok := strings.CutPrefix(line, "## "); ok && !fenced {
			if room -= len(title) + len(" (1000); "); room < 0 {
				return append(list, api.Topic{Title: "and more", Line: number})
			}
			list = append(list, api.Topic{Title: strings.TrimSpace(title), Line: number})
		}
	}
	return list
}
