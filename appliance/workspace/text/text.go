// Package text turns a file's bytes into text and back, as its byte-order mark says.
package text

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Form is how a file spells its text. The zero Form leaves bytes as they are.
type Form struct {
	// Mark is the byte-order mark that the file starts with, if any.
	Mark  string
	utf16 encoding.Encoding
}

var marked = []Form{
	{Mark: "\xef\xbb\xbf"},
	{Mark: "\xff\xfe", utf16: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{Mark: "\xfe\xff", utf16: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// Decode returns a file's text without its mark, or false if it is binary.
// Bytes that are not UTF-8 stay as they are.
func Decode(data []byte) (text string, form Form, ok bool) {
	for _, f := range marked {
		if rest, found := bytes.CutPrefix(data, []byte(f.Mark)); found {
			data, form = rest, f
			break
		}
	}
	if form.utf16 != nil {
		data, _ = form.utf16.NewDecoder().Bytes(data) // it replaces what it cannot read
	}
	text = string(data)
	return text, form, !strings.Contains(text, "\x00")
}

// Encode spells text in this form, without the mark.
func (f Form) Encode(text string) string {
	if f.utf16 != nil {
		text, _ = f.utf16.NewEncoder().String(text) // it replaces what it cannot write
	}
	return text
}

// WithLineFeeds gives lines to a text that ends them with carriage returns alone.
// It leaves CRLF as it is, so that an edit does not rewrite every line.
func WithLineFeeds(text string) string {
	if strings.Contains(text, "\n") {
		return text
	}
	return strings.ReplaceAll(text, "\r", "\n")
}
