package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/factotum/factotum/internal/card"
	"github.com/factotum/factotum/internal/unseen"
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// screen is stdout or stderr. All its methods but write make their text
// harmless first, so callers need not know where a text came from.
type screen struct {
	file             io.Writer
	terminal, colour bool
	err              error // of the first write that failed
}

func newScreen(file *os.File) *screen {
	terminal := isTerminal(file)
	return &screen{file: file, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (s *screen) write(data []byte) {
	spinner.stop()
	if s.err == nil {
		_, s.err = s.file.Write(data)
	}
}

func (s *screen) paint(st style, text string) string {
	if !s.colour || st == plain {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

// text prints text with its line breaks. It may be a piece of a stream, so only
// what steers a terminal is spelled out.
func (s *screen) text(st style, text string) {
	s.write([]byte(s.paint(st, unseen.Escape(text, "\n\t", unseen.Spell))))
}

// line prints exactly one line, whatever its arguments hold.
func (s *screen) line(st style, format string, args ...any) {
	s.write([]byte(s.paint(st, unseen.Visible(fmt.Sprintf(format, args...), "")) + "\n"))
}

// quote prints text behind a bar, so that none of its lines can pass for ours.
func (s *screen) quote(text string, styleOf func(line string) style) {
	var b bytes.Buffer
	for line := range strings.Lines(text) {
		b.WriteString(s.paint(faint, "  │ ") + s.paint(styleOf(line), unseen.Visible(strings.TrimSuffix(line, "\n"), "\t")) + "\n")
	}
	s.write(b.Bytes())
}

var tones = map[card.Tone]style{card.Strong: bold, card.Faint: faint, card.Warning: yellow, card.Bad: red}

// card prints a request, or a part of one.
func (s *screen) card(c card.Card) {
	for _, part := range c {
		switch part.Tone {
		case card.Quote:
			s.quote(part.Text, all(plain))
		case card.Diff:
			s.quote(part.Text, diffStyle)
		default:
			s.line(tones[part.Tone], "%s", part.Text)
		}
	}
}

func all(st style) func(string) style { return func(string) style { return st } }

func (s *screen) table(rows [][]string) {
	var b bytes.Buffer
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = unseen.Visible(cell, "")
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	columns.Flush()
	s.write(b.Bytes())
}

// json prints value on one line. Its escapes lose nothing.
func (s *screen) json(value any) {
	var raw strings.Builder
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		s.err = err
		return
	}
	s.write([]byte(unseen.Escape(raw.String(), "\n", func(r rune) (text string) {
		for _, unit := range utf16.AppendRune(nil, r) {
			text += fmt.Sprintf(`\u%04x`, unit)
		}
		return text
	})))
}

func clock(t time.Time) string { return t.Local().Format(time.DateTime) }
