// Package entry splits the agent's files into facts, messages and sections,
// and says which of them are the owner's.
package entry

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Format is the layout of a file.
type Format uint8

// The formats of the files that are searched.
const (
	Facts        Format = iota // MEMORY.md
	Conversation               // CONVERSATION_HISTORY.md
	Events                     // EVENT_UNPROCESSED.md
	Tasks                      // TASK_HISTORY.md
	Approved                   // markdown that changes only with the owner's approval
	Notes                      // markdown that the agent writes by itself
)

// Entry is one fact, message or section.
type Entry struct {
	// Start and End are where it lies in the text that was parsed.
	Start, End int
	// Clock is the time as it is written, taken for UTC. It is zero if there is none.
	Clock time.Time
	// UTC says that it really is, and is not local time.
	UTC  bool
	Text string
	// Keywords find the entry, but are no part of its text.
	Keywords string
	// Label is a fact's category, a message's speaker or an event's kind, in lower case.
	Label   string
	Trusted bool
	// Superseded says that a later fact took this one's place.
	Superseded bool
	// Listed says that it is written as a fact, after a time or a bullet, and is not prose around facts.
	Listed bool
}

// Searching starts the record of a search of memory.
const Searching = "Search memory for "

// Bookkeeping reports whether an event only keeps track of tasks, and so is neither searched nor
// distilled. The record of a search would match the next one better than what was looked for.
func Bookkeeping(kind, text string) bool {
	return slices.Contains([]string{"task start", "task end", "request", "answer", "undo", "notice"}, kind) ||
		kind == "action" && strings.HasPrefix(strings.TrimPrefix(text, "action: "), Searching)
}

// Spoken reports whether entries are turns, each to be read with those around it.
func (f Format) Spoken() bool { return f == Conversation || f == Events }

// Begins reports whether a line starts an entry, unless it lies in fenced code.
func (f Format) Begins(line string) bool {
	switch f {
	case Facts:
		return line != "" && !strings.ContainsRune(" \t\r\n", rune(line[0])) || stamped(strings.TrimLeft(line, " \t"))
	case Conversation, Events:
		return stamped(line)
	case Tasks:
		return strings.HasPrefix(line, "#") && taskHeading.MatchString(line)
	}
	return strings.HasPrefix(line, "#") && heading.MatchString(line)
}

var (
	heading     = regexp.MustCompile(`^#{1,6}[ \t]`)
	taskHeading = regexp.MustCompile(`(?i)^#{1,6}\s*task\s*:`)
	taskTime    = regexp.MustCompile(`(?im)^[-*+] +\*\*(?:created|ended)[*: ]+`)
	comment     = regexp.MustCompile(`(?s)<!--.*?-->`)
	factTag     = regexp.MustCompile(`(?i)\{\s*(entities|superseded|untrusted|source)\b:?([^{}]*)\}`)
)

// Parse yields the entries that are to be found. Parsing the span of one yields that entry again.
func (f Format) Parse(text string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		f.All(text)(func(e Entry) bool { return e.Superseded || yield(e) })
	}
}

// All is Parse with the superseded facts too.
func (f Format) All(text string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		start, at := 0, 0
		flush := func() bool {
			e := f.read(text[start:at])
			e.Start, e.End, start = start, at, at
			return e.Text == "" || yield(e)
		}
		var open enclosure
		for line := range strings.Lines(text) {
			if open == "" && f.Begins(line) && !flush() {
				return
			}
			open = open.after(f, line)
			at += len(line)
		}
		flush()
	}
}

// enclosure is the mark that ends the fenced code or comment that a line lies in, if any.
type enclosure string

func (open enclosure) after(f Format, line string) enclosure {
	switch {
	case f.Spoken() || f == Tasks: // what these quote must not hide the entries that follow
		return ""
	case open == "-->" && strings.Contains(line, "-->"), open != "" && strings.HasPrefix(line, string(open)):
		return ""
	case open == "" && f != Facts && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")):
		return enclosure(line[:3])
	case open == "" && strings.HasPrefix(line, "<!--") && !strings.Contains(line, "-->"):
		return "-->"
	}
	return open
}

// read returns an entry with no text for what is not to be found.
func (f Format) read(raw string) Entry {
	raw = strings.ReplaceAll(raw, "\r\n", "\n")
	switch f {
	case Facts:
		return fact(raw)
	case Conversation, Events:
		return f.message(raw)
	case Tasks:
		return task(raw)
	}
	text := uncommented(raw)
	if f.Begins(text) && !strings.Contains(text, "\n") {
		return Entry{} // a heading with nothing under it
	}
	return Entry{Text: text, Trusted: f == Approved}
}

func uncommented(raw string) string {
	if strings.Contains(raw, "<!--") {
		raw = comment.ReplaceAllString(raw, "")
	}
	return strings.TrimSpace(raw)
}

func (f Format) message(raw string) Entry {
	clock, rest, ok := cutStamp(raw)
	if !ok {
		return Entry{}
	}
	label, text := cutLabel(rest)
	e := Entry{Clock: clock, UTC: f == Events, Label: label, Text: strings.TrimSpace(strings.ReplaceAll(text, "\n  ", "\n"))}
	e.Trusted = f == Conversation && label == "user" || f == Events && label == "user message"
	if f == Events && !e.Trusted && label != "agent message" && label != "" {
		e.Text = label + ": " + e.Text
	}
	return e
}

func fact(raw string) Entry {
	e := Entry{Trusted: true}
	text := uncommented(raw)
	if strings.HasPrefix(text, "#") {
		return Entry{}
	}
	e.Listed = strings.IndexAny(text, "[-*") == 0
	text = strings.TrimPrefix(strings.TrimPrefix(text, "- "), "* ")
	if clock, rest, ok := cutStamp(text); ok {
		e.Clock = clock
		e.Label, text = cutLabel(rest)
		e.Keywords = e.Label
	}
	if strings.Contains(text, "{") {
		for _, tag := range factTag.FindAllStringSubmatch(text, -1) {
			switch strings.ToLower(tag[1]) {
			case "superseded":
				e.Superseded = true
			case "untrusted":
				e.Trusted = false
			case "entities":
				e.Keywords += " " + tag[2]
			}
		}
		text = factTag.ReplaceAllString(text, "")
	}
	e.Text = strings.TrimSpace(text)
	return e
}

func task(raw string) Entry {
	if !Tasks.Begins(raw) {
		return Entry{}
	}
	e := Entry{Text: strings.TrimSpace(raw)}
	e.Clock, e.UTC = TaskTime(raw)
	return e
}

// TaskTime reads the first Created or Ended in a task's text, and says whether it names its zone.
func TaskTime(raw string) (clock time.Time, zoned bool) {
	at := taskTime.FindStringIndex(raw)
	if at == nil {
		return clock, false
	}
	value, _, _ := strings.Cut(raw[at[1]:], "\n")
	value = strings.Trim(value, "` \r")
	if exact, err := time.Parse(time.RFC3339, value); err == nil {
		return exact.UTC().Truncate(time.Second), true
	}
	clock, _, _ = cutClock(value)
	return clock, false
}

// cutLabel takes "[label]:" off the front of a text, and returns it in lower case.
func cutLabel(text string) (label, rest string) {
	text = strings.TrimLeft(text, " \t\u00a0")
	end := strings.IndexAny(text, "]\n")
	if !strings.HasPrefix(text, "[") || end < 0 || text[end] != ']' {
		return "", text
	}
	return strings.ToLower(strings.TrimSpace(text[1:end])), strings.TrimPrefix(text[end+1:], ":")
}

// Time returns when an entry was written, or the zero time if it does not say.
func (e Entry) Time() time.Time {
	switch c := e.Clock; {
	case c.IsZero():
		return c
	case e.UTC:
		return c.Local()
	default:
		return time.Date(c.Year(), c.Month(), c.Day(), c.Hour(), c.Minute(), c.Second(), 0, time.Local)
	}
}
