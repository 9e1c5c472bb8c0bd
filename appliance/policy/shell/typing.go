package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// The keys that edit a line.
const (
	interrupt = '\x03'
	endOfFile = '\x04'
	backspace = '\b'
	redraw    = '\f'
	killLine  = '\x15'
	killWord  = '\x17'
	suspend   = '\x1a'
	rubOut    = '\x7f'
)

// ReadTyped reads what is typed into a running process. It cannot tell whether
// a terminal edits the text, nor whether the process takes several lines
// together, so it reads the text in each of those ways.
func ReadTyped(text string, start Start) Script {
	start.Dirs = union(start.Dirs, []string{Hole})
	r := newReader(len(text), start)
	if r.Refusal != "" {
		return r.Script
	}
	r.resumed = true
	r.forget("@")
	edited, plain := edit(text)
	if !plain {
		r.unreadable("it has keys that complete, recall or rearrange a line")
	}
	if recallsHistory(edited) {
		r.unreadable("it may recall an earlier command")
	}
	// An unfinished command runs nothing yet, and is read again when it goes on.
	r.apart(func() { r.sourceTyped(edited) })
	if raw := strings.ReplaceAll(text, "\r\n", "\n"); raw != edited {
		r.alternative(strings.ReplaceAll(raw, Hole, ""))
	}
	r.laterStarts(edited)
	return r.finish()
}

// laterStarts allows for earlier lines having been input to some program, and no part of the command.
func (r *reader) laterStarts(text string) {
	const most = 16
	lines := slices.Collect(strings.Lines(text))
	if len(lines) < 2 {
		return
	}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		r.alternative(line)
	}
	for i := max(1, len(lines)-most); i < len(lines); i++ {
		r.alternative(strings.Join(lines[i:], ""))
	}
}

func (r *reader) sourceTyped(text string) {
	if statements, err := parse(text); syntax.IsIncomplete(err) {
		r.list(statements)
	} else {
		r.source(text)
	}
}

// alternative reads another way of taking the text, if it is a way that parses.
func (r *reader) alternative(text string) {
	statements, _ := parse(text)
	r.apart(func() { r.list(statements) })
}

// Entered reports whether typed text has a key that could make a command run.
func Entered(text string) bool {
	return strings.ContainsFunc(text, func(key rune) bool {
		return unicode.IsControl(key) && !slices.Contains([]rune{interrupt, backspace, rubOut, killLine, killWord, '\t'}, key)
	})
}

// edit applies a terminal's editing keys. It reports whether every terminal would agree.
func edit(text string) (_ string, plain bool) {
	var done strings.Builder
	var line []rune
	plain, blank := true, true
	for _, key := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch key {
		case '\n', '\r':
			done.WriteString(string(line) + "\n")
			line, blank = line[:0], true
		case backspace, rubOut:
			plain = plain && key == rubOut && (len(line) == 0 || line[len(line)-1] <= unicode.MaxASCII)
			line = line[:max(0, len(line)-1)]
		case interrupt, killLine:
			line = line[:0]
		case killWord:
			for _, space := range []bool{true, false} {
				for len(line) > 0 && (line[len(line)-1] == ' ') == space {
					line = line[:len(line)-1]
				}
			}
			plain = false
		case endOfFile, suspend, redraw:
			plain = plain && len(line) == 0
		case '\t':
			plain, line = plain && blank, append(line, key)
		default:
			if unicode.IsControl(key) {
				plain = false
			} else {
				line, blank = append(line, key), blank && key == ' '
			}
		}
	}
	return done.String() + string(line), plain
}

func recallsHistory(text string) bool {
	for i := range len(text) - 1 {
		if text[i] == '^' && (i == 0 || text[i-1] == '\n') ||
			text[i] == '!' && !strings.ContainsAny(text[i+1:i+2], " \t\n=(\"'") && (i == 0 || !strings.ContainsAny(text[i-1:i], `$\[{`)) {
			return true
		}
	}
	return false
}

// Unfinished returns the end of typed text that later typing can still add to:
// a line that has not been entered, and the lines of a command that goes on.
func Unfinished(typed string) string {
	end := strings.LastIndexAny(typed, "\n\r") + 1
	entered, _ := edit(typed[:end])
	_, err := parse(entered)
	if open := syntax.IsIncomplete(err) || strings.HasSuffix(entered, "\\\n"); open && !abandoned(typed[:end]) {
		return typed
	}
	return typed[end:]
}

// abandoned reports whether Ctrl-C has ended the open command, with none opened since.
func abandoned(typed string) bool {
	i := strings.LastIndexByte(typed, interrupt)
	if i < 0 {
		return false
	}
	since, _ := edit(typed[i+1:])
	_, err := parse(since)
	return !syntax.IsIncomplete(err) && !strings.HasSuffix(since, "\\\n")
}
