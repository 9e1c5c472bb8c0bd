package workspace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/appliance/workspace/text"
)

// The bounds of a review's diffs, in bytes. Bounding what is read bounds the
// time too, since udiff stops looking for a shorter diff after 100 edits.
const (
	fileInput, totalInput   = 32 << 20, 128 << 20
	fileOutput, totalOutput = 64 << 10, 1 << 20
	// longRun is how much a shortened diff shows of each block of added or removed lines.
	longRun = 4 << 10
)

// differ holds what is left of one review's bounds.
type differ struct{ input, output int64 }

func newDiffer() *differ { return &differ{totalInput, totalOutput} }

// side is one of the two versions in a diff.
type side struct {
	at string
	content.Version
}

// diff returns a unified diff, and a note on what it leaves out.
func (f *differ) diff(name string, before, after side) (diff, note string) {
	limit := int64(fileInput)
	if !before.IsFile() || !after.IsFile() {
		limit = fileOutput // all that could be shown of it
	} else if max(before.Size, after.Size) > limit {
		return "", fmt.Sprintf("no diff, since the file is larger than %d MiB", fileInput>>20)
	}
	cost := min(before.Size, limit) + min(after.Size, limit)
	if cost > f.input || f.output <= 0 {
		return "", "no diff, since the review is already long"
	}
	f.input -= cost
	old, oldForm, err1 := before.text(limit)
	current, form, err2 := after.text(limit)
	if err := errors.Join(err1, err2); errors.Is(err, errBinary) {
		return "", "binary"
	} else if err != nil {
		return "", "no diff: " + failed("read", name, err).Error()
	}
	diff, err := udiff.ToUnified(label("a", name, before.Version), label("b", name, after.Version),
		old, udiff.Lines(old, current), udiff.DefaultContextLines)
	switch {
	case err != nil:
		return "", "no diff: " + err.Error()
	case max(before.Size, after.Size) > limit:
		diff, note = cut(diff, fileOutput/4), "the diff shows only the start of the file"
	case len(diff) > fileOutput && limit == fileInput:
		diff, note = cut(shortenRuns(diff), fileOutput), "the diff is shortened"
	}
	if before.IsFile() && after.IsFile() {
		note = joinNotes(unseen(old, current, oldForm.Mark != form.Mark), note)
	}
	f.output -= int64(len(diff))
	return strings.ToValidUTF8(diff, "\uFFFD"), note
}

// unseen tells of the changes that do not show in a diff.
func unseen(old, current string, recoded bool) string {
	switch crlf := strings.Contains(current, "\r\n"); {
	case recoded:
		return "the text's encoding changes"
	case crlf == strings.Contains(old, "\r\n") || !strings.Contains(old, "\n") || !strings.Contains(current, "\n"):
		return ""
	case crlf:
		return "line endings become CRLF"
	}
	return "line endings become LF"
}

var errBinary = errors.New("binary")

func (s side) text(limit int64) (decoded string, form text.Form, err error) {
	if !s.IsFile() {
		return "", form, nil
	}
	f, err := nolink.OpenFile(s.at, os.O_RDONLY, 0)
	if err != nil {
		return "", form, err
	}
	defer f.Close()
	data := make([]byte, min(s.Size, limit))
	if _, err := io.ReadFull(f, data); err != nil {
		return "", form, err
	}
	decoded, form, ok := text.Decode(data)
	if !ok {
		return "", form, errBinary
	}
	return decoded, form, nil
}

// shortenRuns keeps the start of each block of added or removed lines, so that
// the diff of a rewritten file shows both sides.
func shortenRuns(diff string) string {
	var out strings.Builder
	var sign byte
	var shown, skipped int
	flush := func() {
		if skipped > 0 {
			fmt.Fprintf(&out, "\\ %d more lines\n", skipped)
		}
		shown, skipped = 0, 0
	}
	for line := range strings.Lines(diff) {
		if line[0] != sign {
			flush()
			sign = line[0]
		}
		if shown >= longRun {
			skipped++
			continue
		}
		line = cut(line, longRun)
		out.WriteString(line)
		shown += len(line)
	}
	flush()
	return out.String()
}

// cut ends text within a number of bytes, at a line's end unless that loses most of it.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	if end := strings.LastIndexByte(text[:size], '\n'); end > size/2 {
		return text[:end+1]
	}
	return text[:size] + "…\n"
}
