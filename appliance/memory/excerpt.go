package memory

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/memory/words"
)

// Excerpt shortens a text to about a number of bytes, around the place with the
// most of a query's terms. It cuts no word, so that a key stays whole for
// whoever removes it.
func Excerpt(text, query string, size int) string {
	if len(text) <= size {
		return text
	}
	start := max(0, min(densest(text, termsOf(query), size/2)-size/4, len(text)-size))
	end := start + size
	for start > 0 && start < end && !breaks(text, start) {
		start++
	}
	for end < len(text) && end > start && !breaks(text, end) {
		end--
	}
	excerpt := strings.TrimSpace(text[start:end])
	if start > 0 {
		excerpt = "… " + excerpt
	}
	if end < len(text) {
		excerpt += " …"
	}
	return excerpt
}

func breaks(text string, at int) bool {
	return text[at] <= ' ' || text[at] >= utf8.RuneSelf && utf8.RuneStart(text[at])
}

// densest returns the start of the first stretch of a text with the most different terms.
func densest(text string, terms []term, size int) (start int) {
	last, most := map[words.Term]int{}, 0
	for at, word := range (words.Reader{}).Read(text) {
		if !slices.ContainsFunc(terms, func(t term) bool { return t.id == word.Term }) {
			continue
		}
		last[word.Term] = at
		first := at
		for id, seen := range last {
			if seen < at-size {
				delete(last, id)
			} else {
				first = min(first, seen)
			}
		}
		if len(last) > most {
			start, most = first, len(last)
		}
	}
	return start
}
