package distill

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/memory/entry"
)

const (
	partBytes  = 4 << 10
	batchBytes = 16 << 10
	// partOverhead is about what a part's id, time and kind take in a request.
	partOverhead = 80
)

// batches holds the parts that are distilled but may still stand in a file.
// They are struck out once a run, since a file may have 10 MiB.
const batches journal.Table[finished] = "distilled"

type finished struct {
	Key   string   `json:"key"`
	Parts []string `json:"parts"`
}

// part is an event, or as much of a long one as is given to the model at once.
type part struct {
	api.Evidence
	key           string
	trusted, last bool
}

func (p part) routine() bool { return entry.Bookkeeping(p.Kind, p.Text) }

func partsOf(e entry.Entry) (parts []part) {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d [%s] %s", e.Clock.Unix(), e.Label, e.Text))
	text := e.Text
	if !e.Trusted {
		text = strings.TrimPrefix(text, e.Label+": ")
	}
	for len(parts) == 0 || text != "" {
		n := partLength(text)
		parts = append(parts, part{
			Evidence: api.Evidence{Time: e.Time(), Kind: e.Label, Text: text[:n]},
			key:      fmt.Sprint(hex.EncodeToString(sum[:12]), "/", len(parts)), trusted: e.Trusted, last: n == len(text),
		})
		text = text[n:]
	}
	return parts
}

// partLength ends a part with a line, a sentence or a word, if it can.
func partLength(text string) int {
	if len(text) <= partBytes {
		return len(text)
	}
	for _, end := range []string{"\n", ". ", "。", " "} {
		if i := strings.LastIndex(text[:partBytes], end); i > partBytes/2 {
			return i + len(end)
		}
	}
	n := partBytes
	for n > partBytes-utf8.UTFMax && !utf8.RuneStart(text[n]) {
		n--
	}
	return n
}

// fitting returns how many of the first parts make a batch.
func fitting(parts []part) int {
	size := 0
	for i, p := range parts {
		if size += len(p.Text) + partOverhead; size > batchBytes {
			return i
		}
	}
	return len(parts)
}

// pending returns the parts that wait, the oldest first.
func (d *Distiller) pending() (parts []part, err error) {
	seen, _, err := d.finished()
	if err != nil {
		return nil, err
	}
	err = d.eachFile(func(name string) error {
		content, err := d.Book.Files.Lines(name)
		for e := range entry.Events.Parse(content) {
			for _, p := range partsOf(e) {
				if !seen[p.key] {
					seen[p.key], parts = true, append(parts, p)
				}
			}
		}
		return err
	})
	return parts, err
}

func (d *Distiller) finished() (parts map[string]bool, deletes []journal.Op, err error) {
	all, err := batches.Last(d.Book.Journal, 0)
	parts = map[string]bool{}
	for _, batch := range all {
		deletes = append(deletes, batches.Delete(batch.Key))
		for _, key := range batch.Parts {
			parts[key] = true
		}
	}
	return parts, deletes, err
}

// strike knows events by their content, since they may have moved to an
// archive, or had others merged in among them.
func (d *Distiller) strike() error {
	done, ops, err := d.finished()
	if err != nil || len(ops) == 0 {
		return err
	}
	begun := finished{Key: journal.NewID("batch")} // of long events that are not finished
	if err := d.eachFile(func(name string) error {
		left := 0
		err := d.Book.Files.Edit(name, func(content string) string {
			var b strings.Builder
			at := 0
			left = 0
			for e := range entry.Events.Parse(content) {
				parts := partsOf(e)
				if slices.ContainsFunc(parts, func(p part) bool { return !done[p.key] }) {
					left++
					begun.Parts = append(begun.Parts, keysAmong(parts, done)...)
					continue
				}
				b.WriteString(content[at:e.Start])
				at = e.End
			}
			return b.String() + content[at:]
		})
		if err == nil && left == 0 && name != api.UnprocessedFile {
			return os.Remove(d.Book.Files.Path(name)) // EVENT.md and its archives hold the same
		}
		return err
	}); err != nil {
		return err
	}
	if len(begun.Parts) > 0 {
		ops = append(ops, batches.Put(begun.Key, begun))
	}
	return d.Book.Journal.Commit(ops...)
}

func keysAmong(parts []part, set map[string]bool) (keys []string) {
	for _, p := range parts {
		if set[p.key] {
			keys = append(keys, p.key)
		}
	}
	return keys
}

func (d *Distiller) eachFile(do func(name string) error) error {
	return d.Scribe.Pause(func() error {
		names, err := d.Book.Files.WithArchives(api.UnprocessedFile)
		for i := 0; err == nil && i < len(names); i++ {
			err = do(names[i])
		}
		return err
	})
}
