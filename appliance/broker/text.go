package broker

import (
	"strings"
	"unicode/utf8"
)

// clip shortens a text to at most limit characters and an ellipsis.
func clip(text string, limit int) string {
	if kept := head(text, limit); len(kept) < len(text) {
		return kept + "…"
	}
	return text
}

// head returns the first n characters of a text.
func head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for i := range text {
		if n--; n < 0 {
			return text[:i]
		}
	}
	return text
}

// tail returns the last n characters of a text.
func tail(text string, n int) string {
	start := len(text)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	return text[start:]
}

func title(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return clip(strings.TrimSpace(line), 80)
}
