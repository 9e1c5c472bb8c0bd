package terminal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/factotum/factotum/internal/unseen"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	// longestLine is what the editor takes before it drops keys.
	longestLine = 4000
	ctrlC       = "\x03"
	clearLine   = "\x05\x15" // to the end, and erase to the start
)

// editor reads messages at a terminal, with history and completion. It edits
// one line, so a longer text stands in it as a label.
type editor struct {
	*term.Terminal
	keys   []byte // that are read, and not yet taken
	labels []string
}

func newEditor(history []string, complete func(line string) string) *editor {
	e := &editor{}
	e.Terminal = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{e, os.Stderr}, "")
	for _, text := range history {
		e.History.Add(e.fit(text))
	}
	e.AutoCompleteCallback = func(line string, _ int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		line = complete(line)
		return line, len(line), true
	}
	return e
}

// fit returns a text if the line can show it, and else a label for it.
func (e *editor) fit(text string) string {
	if len(text) < longestLine/8 && unseen.Visible(text, "") == text {
		return text
	}
	label := fmt.Sprintf("[%d: %.24s… %s]", len(e.labels)/2+1, strings.Join(strings.Fields(unseen.Visible(text, "\n\t")), " "), size(text))
	e.labels = append(e.labels, label, text)
	return label
}

func size(text string) string {
	if lines := strings.Count(strings.TrimSpace(text), "\n") + 1; lines > 1 {
		return fmt.Sprint(lines, " lines")
	}
	return fmt.Sprint(len(text), " bytes")
}

// Read gives the terminal its keys. A paste never sends anything, and Ctrl-C only clears the line.
func (e *editor) Read(p []byte) (int, error) {
	for len(e.keys) == 0 {
		var read []byte
		for more := true; more; {
			chunk := make([]byte, maxLine)
			n, err := os.Stdin.Read(chunk)
			if err != nil {
				return 0, err
			}
			read = append(read, chunk[:n]...)
			more = bytes.LastIndex(read, []byte(pasteStart)) > bytes.LastIndex(read, []byte(pasteEnd))
		}
		e.take(string(read))
	}
	n := copy(p, e.keys)
	e.keys = e.keys[n:]
	return n, nil
}

func (e *editor) take(input string) {
	for input != "" {
		var typed, pasted string
		typed, input, _ = strings.Cut(input, pasteStart)
		pasted, input, _ = strings.Cut(input, pasteEnd)
		typed = strings.NewReplacer(ctrlC, clearLine, "\n", "\r").Replace(typed)
		e.keys = append(e.keys, typed+e.fit(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted))...)
	}
}

// message reads one. A line that ends in a backslash goes on in the next.
func (e *editor) message(prompt string) (text string, err error) {
	before, err := term.MakeRaw(unix.Stdin)
	if err != nil {
		return "", err
	}
	defer term.Restore(unix.Stdin, before) //nolint:errcheck // the terminal is gone if this fails
	e.SetBracketedPasteMode(true)
	defer e.SetBracketedPasteMode(false)
	if width, height, err := term.GetSize(unix.Stdin); err == nil && width > 0 {
		_ = e.SetSize(width, height) // as above
	}
	for more := true; more; prompt = "… " {
		e.SetPrompt(prompt)
		line, err := e.ReadLine()
		if err != nil {
			return "", err
		}
		line, more = strings.CutSuffix(line, `\`)
		text += line + "\n"
	}
	return strings.TrimSpace(strings.NewReplacer(e.labels...).Replace(text)), nil
}
