package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Hole stands for text that is not known until the script runs. No real word can hold it.
const Hole = "\x00"

// Word is an argument, after expansion.
type Word struct {
	// Value has a Hole for each unknown part, which Text spells as the script does.
	Value, Text string
	// Glob says that Value is a pattern.
	Glob bool
	// Splits says that the word may turn into several, or none.
	Splits bool
}

var (
	unknown = Word{Value: Hole, Text: "…"}
	anyMore = Word{Value: Hole, Text: "…", Splits: true}
)

func literal(text string) Word { return Word{Value: text, Text: text} }

func literals(texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i] = literal(text)
	}
	return words
}

// Certain reports whether Value is all that the word can be.
func (w Word) Certain() bool { return !w.Glob && !w.Dynamic() }

// Dynamic reports whether the word has a Hole.
func (w Word) Dynamic() bool { return strings.Contains(w.Value, Hole) }

func (w Word) wildcards() string {
	if w.Glob {
		return Hole + "*?[]"
	}
	return Hole
}

// Head returns the start of the word, as far as it is certain.
func (w Word) Head() string {
	if i := strings.IndexAny(w.Value, w.wildcards()); i >= 0 {
		return w.Value[:i]
	}
	return w.Value
}

// could reports whether the word, or the first that it splits into, may be text.
func (w Word) could(text string) bool {
	if w.Certain() {
		return w.Value == text
	}
	tail := w.Value[strings.LastIndexAny(w.Value, w.wildcards())+1:]
	return strings.HasPrefix(text, w.Head()) && (w.Splits || strings.HasSuffix(text, tail))
}

// hidesOption reports whether an option could be in what is unknown of the word.
func (w Word) hidesOption() bool {
	return !w.Certain() && (w.Splits || w.Value[0] == '-' || w.Value[0] == Hole[0])
}

// after returns the word without a prefix of its head.
func (w Word) after(prefix string) Word {
	w.Value, w.Text = strings.TrimPrefix(w.Value, prefix), strings.TrimPrefix(w.Text, prefix)
	return w
}

// program returns the name of the program that the word runs, or "" if that is
// unknown. Some file systems ignore letter case.
func (w Word) program() string {
	w.Value = path.Base(w.Value)
	if w.Splits || !w.Certain() {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(w.Value), ".exe")
}

// String spells the word for a person, on one line.
func (w Word) String() string {
	plain := func(r rune) bool {
		return r > ' ' && r < 0x7f && !strings.ContainsRune("'\"\\;&|<>`#", r) || r == '…'
	}
	odd := strings.ContainsFunc(w.Text, func(r rune) bool { return !plain(r) })
	if !w.Certain() && !strings.ContainsAny(w.Text, "\n\r") || w.Text != "" && !odd && !strings.ContainsAny(w.Text, "$*?()") {
		return w.Text
	}
	quoted, err := syntax.Quote(w.Text, syntax.LangBash)
	if err != nil {
		return unknown.Text
	}
	return quoted
}

// joined returns the words with spaces between them, as eval takes them.
func joined(words []Word) Word {
	var f fields
	for i, w := range words {
		if i > 0 {
			f.text(" ")
		}
		f.word(w)
	}
	return f.single()
}

// fields collects the words that an expansion gives.
type fields struct {
	done           []Word
	value, spelled []byte
	// begun says that there is a word, even if it is empty.
	begun, glob, splits bool
	// bracket says that the word has an unquoted [.
	bracket bool
}

func (f *fields) text(text string) { f.word(literal(text)) }

func (f *fields) word(w Word) {
	f.value, f.spelled = append(f.value, w.Value...), append(f.spelled, w.Text...)
	f.begun, f.glob, f.splits = true, f.glob || w.Glob, f.splits || w.Splits
}

// pattern adds text that is not quoted.
func (f *fields) pattern(text string) {
	f.text(text)
	f.glob = f.glob || strings.ContainsAny(text, "*?")
	f.bracket = f.bracket || strings.Contains(text, "[")
}

// split adds the value of an unquoted variable.
func (f *fields) split(text string) {
	for text != "" {
		end := strings.IndexAny(text, " \t\n")
		if end < 0 {
			f.pattern(text)
			return
		}
		if end > 0 {
			f.pattern(text[:end])
		}
		f.end()
		text = text[end+1:]
	}
}

func (f *fields) end() {
	if f.begun {
		f.done = append(f.done, f.single())
	}
	*f = fields{done: f.done, value: f.value[:0], spelled: f.spelled[:0]}
}

func (f *fields) single() Word {
	w := Word{Value: string(f.value), Glob: f.glob, Splits: f.splits}
	if w.Text = w.Value; string(f.spelled) != w.Value {
		w.Text = string(f.spelled)
	}
	w.Glob = w.Glob || f.bracket && strings.LastIndex(w.Value, "]") > strings.Index(w.Value, "[")
	return w
}
