package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Command is one program or builtin, with its arguments.
type Command struct {
	Words []Word
	// Plain is Words without the options ahead of a subcommand.
	Plain []Word
	// Forced says that it deletes by force, and Deletes what.
	Forced  bool
	Deletes []Word
	// Opens says that it opens a URL.
	Opens     bool
	Publishes bool
}

// String spells the command on one line.
func (c Command) String() string {
	texts := make([]string, len(c.Words))
	for i, w := range c.Words {
		texts[i] = w.String()
	}
	return strings.Join(texts, " ")
}

// Match says whether a command starts with some words.
type Match int

// The answers of Starts.
const (
	No Match = iota
	Maybe
	Yes
)

// Starts says whether the command has a prefix, whatever the program's folder
// and its global options.
func (c Command) Starts(prefix []string) Match {
	if len(prefix) == 0 || c.Words[0].program() != literal(prefix[0]).program() {
		return No
	}
	return max(starts(c.Words[1:], prefix[1:]), starts(c.Plain[1:], prefix[1:]))
}

func starts(words []Word, prefix []string) Match {
	match := Yes
	for i, text := range prefix {
		switch {
		case i == len(words):
			return No
		case words[i].Value == text:
		case !words[i].could(text):
			return No
		case words[i].Splits || words[i].Glob:
			return Maybe
		default:
			match = Maybe
		}
	}
	return match
}

// Is reports whether the command runs the program of a name, and not a namesake in another folder.
func (c Command) Is(name string) bool {
	given := c.Words[0].Value
	return given == name || path.Base(given) == name && slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin"}, path.Dir(given))
}

// Leading returns at least the first n words, and any subcommand, as far as they are certain.
func (c Command) Leading(n int) (words []string) {
	if len(c.Plain) > 1 && subcommanded(c.Words[0].program()) && !strings.HasPrefix(c.Plain[1].Value, "-") {
		n = max(n, 2)
	}
	for _, w := range c.Plain[:min(n, len(c.Plain))] {
		if !w.Certain() {
			break
		}
		words = append(words, w.Value)
	}
	return words
}

// run reads a command, and all that it would start.
func (r *reader) run(words []Word) {
	if len(words) == 0 {
		return
	}
	name, args := words[0].program(), words[1:]
	c := Command{Words: words, Plain: words}
	switch {
	case name == "":
		r.unreadable("the command %.80q is not known until it runs", words[0].Text)
	case r.seen[fact{written, path.Base(words[0].Value)}] && (strings.Contains(words[0].Value, "/") || r.variables["PATH"].words != nil),
		strings.HasSuffix(name, ".sh"):
		r.unreadable("it runs the file %.80q", words[0].Text)
	}
	// What a command starts is listed after it, though what it does is known last.
	at := r.record(c)
	if name == "git" {
		r.git(&c)
	} else {
		r.classify(name, &c)
	}
	r.amend(at, c)
	if strings.Contains(words[0].Value, "/") {
		r.name(words[0])
	}
	if !r.wrapper(name, args) && !r.interpreter(name, args) {
		if _, aliased := r.aliases[name]; aliased || r.functions[name] != nil {
			r.branch(func() { r.builtin(name, args) })
		} else if words[0].Value == name {
			r.builtin(name, args)
		}
		r.deleting = c.Forced
		r.nameArguments(name, args)
		r.deleting = false
	}
}

// record lists a command, and returns its place. One that is there already has none.
func (r *reader) record(c Command) int {
	var key strings.Builder
	for _, w := range c.Words {
		key.WriteString(w.Value + "\x01" + w.Text + "\x01")
	}
	if !r.spend(key.Len()) || !r.first(ran, key.String()) {
		return -1
	}
	c.Plain = c.Words
	r.Commands = append(r.Commands, c)
	return len(r.Commands) - 1
}

// amend completes a listed command. The same words can delete other files the second time.
func (r *reader) amend(at int, c Command) {
	if at >= 0 {
		r.Commands[at] = c
	} else if c.Forced || c.Publishes || c.Opens {
		r.Commands = append(r.Commands, c)
	}
}

// searchers take a pattern or a program, and no path, as their first operand.
var searchers = []string{"grep", "egrep", "fgrep", "rg", "sed", "awk", "gawk", "mawk", "jq", "tr"}

func (r *reader) nameArguments(name string, args []Word) {
	pattern := slices.Contains(searchers, name)
	for _, w := range args {
		head := w.Head()
		switch {
		case name == "echo" || name == "printf":
			if home := r.scalar("HOME").Value; w.Glob || strings.HasPrefix(head, home+"/") {
				r.name(w)
			}
		case strings.HasPrefix(head, "-"):
			pattern = pattern && !strings.Contains(head, "f") && (len(head) <= 2 || head[1] != 'e') && !strings.HasPrefix(head, "--regexp=")
			if i := strings.IndexAny(head, "/~"); i > 1 && head[1] != '-' && !strings.Contains(head[:i], ".") {
				r.name(w.after(head[:i])) // -f/path
			}
			r.nameWithin(w)
		case pattern:
			pattern = false
		default:
			r.name(w)
			r.nameWithin(w)
		}
	}
}

// nameWithin finds the path in --file=PATH, if=PATH, @PATH and file://PATH.
func (r *reader) nameWithin(w Word) {
	for _, mark := range []string{"=", "@", "file://"} {
		if before, _, found := strings.Cut(w.Head(), mark); found && !strings.ContainsAny(before, " /") {
			w = w.after(before + mark)
			r.name(w)
		}
	}
}

// name notes a word that may be a path. Many programs expand ~ themselves.
func (r *reader) name(w Word) {
	const longest = 4096
	if w.Value == "" || w.Value == Hole || len(w.Value) > longest || r.noteForeign(w.Value) {
		return
	}
	for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
		if rest, ok := strings.CutPrefix(w.Value, home); ok {
			w.Value = r.scalar("HOME").Value + "/" + rest
		}
	}
	for _, p := range r.resolve(w) {
		if r.first(named, p.Value) {
			r.Paths = append(r.Paths, p)
		}
		if !r.deleting && r.first(used, p.Value) {
			r.Used = append(r.Used, p)
		}
	}
}

// foreign leaves out look-alikes, such as sed's s:/a:/b: and the text "a:\n".
var foreign = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Zc-z]:/[^:]*|[A-Z]:\\|[A-Za-z]:\\+[^:\\]{2}[^:]*|\\{2,4}[\w.?$-]{2,}\\+[\w$][^*+(\[]*|\\\\[?.]\\.+)$`)
})

func (r *reader) noteForeign(text string) bool {
	if len(text) < 3 || text[1] != ':' && text[0] != '\\' || !foreign().MatchString(text) {
		return false
	}
	if r.first(named, text) {
		r.Foreign = append(r.Foreign, text)
	}
	return true
}
