package audit

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/factotum/factotum/appliance/api"
)

// Filter tells the entries that a search wants by their stored JSON.
type Filter struct {
	// members must all be there. A quote within a text is escaped, so no text can pass for one.
	members [][]byte
	// text is in lower case, and spelt is how JSON spells it.
	text           string
	spelt, blurred []byte
	since, until   time.Time
	byVerdict      bool
}

// NewFilter checks a filter, whose dates are those of a zone.
func NewFilter(of api.AuditFilter, zone *time.Location) (f Filter, err error) {
	if !slices.Contains([]api.Verdict{"", api.Allow, api.Ask, api.Refuse}, of.Verdict) {
		return f, api.BadInput("the verdict must be allow, ask or refuse")
	}
	fields := of.Fields()
	for _, name := range []string{"task", "destination", "tool", "verdict", "effect", "caller"} {
		if value := strings.TrimSpace(*fields[name]); value != "" {
			f.members = append(f.members, member(name, value))
		}
	}
	f.text, f.byVerdict = strings.ToLower(strings.TrimSpace(of.Text)), of.Verdict != ""
	f.spelt = spell(f.text)
	f.blurred, _ = blur(nil, f.spelt)
	if f.since, _, err = span(of.Since, zone); err != nil {
		return f, err
	}
	if _, f.until, err = span(of.Until, zone); err == nil && !f.until.IsZero() && f.until.Before(f.since) {
		err = api.BadInput("the last date comes before the first")
	}
	return f, err
}

func spell(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted[1 : len(quoted)-1]
}

func member(name, value string) []byte {
	return []byte(`"` + name + `":"` + string(spell(value)) + `"`)
}

// span returns the first and last instant of a date, or a time twice.
func span(text string, zone *time.Location) (first, last time.Time, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return first, last, nil
	}
	if day, err := time.ParseInLocation("2006-1-2", strings.ReplaceAll(text, "/", "-"), zone); err == nil {
		return day, day.AddDate(0, 0, 1).Add(-time.Nanosecond), nil
	}
	if first, err = time.Parse(time.RFC3339, text); err != nil {
		err = api.BadInput("%q is not a date like 2027-03-01, or a time like 2027-03-01T09:00:00Z", text)
	}
	return first, first, err
}

func (f Filter) passes(entry []byte) bool {
	for _, wanted := range f.members {
		if !bytes.Contains(entry, wanted[1:]) || !bytes.Contains(entry, wanted) { // a rarer first byte is found sooner
			return false
		}
	}
	if !f.since.IsZero() || !f.until.IsZero() {
		if at := gjson.GetBytes(entry, "time").Time(); at.Before(f.since) || !f.until.IsZero() && at.After(f.until) {
			return false
		}
	}
	return f.text == "" || f.mayHold(entry) && f.inWords(entry)
}

// mayHold rules out most entries, with nothing allocated for those that are all ASCII.
func (f Filter) mayHold(entry []byte) bool {
	var room [2048]byte
	if blurred, ascii := blur(room[:0], entry); ascii {
		return bytes.Contains(blurred, f.blurred)
	}
	return bytes.Contains(bytes.ToLower(entry), f.spelt)
}

// blur appends a text with the bit set, in every byte, that tells small letters from capitals.
func blur(to, text []byte) (blurred []byte, ascii bool) {
	const everyByte = 0x0101010101010101
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		to, seen = binary.LittleEndian.AppendUint64(to, word|0x20*everyByte), seen|word
	}
	for _, b := range text {
		to, seen = append(to, b|0x20), seen|uint64(b)
	}
	return to, seen&(0x80*everyByte) == 0
}

// inWords tells a hit in what the owner reads from one in a hash or a field's name.
func (f Filter) inWords(entry []byte) bool {
	for _, field := range []string{"summary", "reasons", "tool", "destination"} {
		for _, words := range gjson.GetBytes(entry, field).Array() {
			if strings.Contains(strings.ToLower(words.Str), f.text) {
				return true
			}
		}
	}
	return false
}
