package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// quoting says how the parts of a word are taken.
type quoting int

const (
	bare     quoting = iota // an argument: split, and matched against files
	assigned                // unquoted, but neither split nor matched
	quoted
	document
)

// number is any value of $$ or of arithmetic.
func number(text string) Word { return Word{Value: "[0-9]*", Text: text, Glob: true} }

// arguments expands words as those of a command.
func (r *reader) arguments(words ...*syntax.Word) []Word {
	f := fields{done: make([]Word, 0, len(words))}
	for _, word := range words {
		if start, ok := word.Parts[0].(*syntax.Lit); ok {
			r.noteForeign(start.Value) // before its backslashes go
		}
		for _, w := range r.braces(word) {
			r.parts(&f, w.Parts, bare)
			f.end()
		}
	}
	return f.done
}

// value expands a word that stays one word.
func (r *reader) value(word *syntax.Word, how quoting) Word {
	var f fields
	if word != nil {
		r.parts(&f, word.Parts, how)
	}
	w := f.single()
	w.Splits = false
	r.checkSubscript(w)
	return w
}

// checkSubscript notes text whose substitution bash would run if it took it for a variable's name.
func (r *reader) checkSubscript(w Word) {
	for part := range strings.SplitSeq(w.Value, "]") {
		name, subscript, ok := strings.Cut(part, "[")
		if ok && name != "" && !strings.HasSuffix(name, " ") && substitutes(subscript) {
			r.unreadable("a subscript in %.80q could run a command", w.Text)
		}
	}
}

func substitutes(text string) bool {
	return strings.Contains(text, "$(") || strings.Contains(text, "`")
}

// checkQuotes notes a substitution in single quotes, where bash does not take those for quotes.
func (r *reader) checkQuotes(word *syntax.Word) {
	if word == nil {
		return
	}
	for _, part := range word.Parts {
		if q, ok := part.(*syntax.SglQuoted); ok && (substitutes(q.Value) || q.Dollar && substitutes(singleQuoted(q).Value)) {
			r.unreadable("the quotes around %.80q may not keep it from running", q.Value)
		}
	}
}

func (r *reader) braces(word *syntax.Word) (words []*syntax.Word) {
	const mostBraces, mostWords = 16, 256
	count := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	if count == 0 {
		return []*syntax.Word{word}
	}
	anything := []*syntax.Word{{Parts: append([]syntax.WordPart{&syntax.BraceExp{}}, word.Parts...)}}
	if count > mostBraces {
		return anything
	}
	split := *word
	if !syntax.SplitBraces(&split) {
		return []*syntax.Word{word}
	}
	for w, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(words) == mostWords {
			if slices.ContainsFunc(split.Parts, func(p syntax.WordPart) bool { b, ok := p.(*syntax.BraceExp); return ok && !b.Sequence }) {
				return append(words, anything...)
			}
			return []*syntax.Word{&split}
		}
		words = append(words, w)
	}
	return words
}

func (r *reader) parts(f *fields, parts []syntax.WordPart, how quoting) {
	for i, part := range parts {
		if !r.spend(0) {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if r.spend(len(text)); i == 0 && how <= assigned && strings.HasPrefix(text, "~") {
				text = r.tilde(f, text)
			}
			unescape(f, text, how)
		case *syntax.SglQuoted:
			r.spend(len(part.Value))
			f.word(singleQuoted(part))
		case *syntax.DblQuoted:
			f.begun = f.begun || len(part.Parts) == 0
			r.parts(f, part.Parts, quoted)
		case *syntax.ParamExp:
			r.insert(f, r.parameter(part, how), how)
		case *syntax.CmdSubst:
			r.insert(f, []Word{r.substitution(part)}, how)
		case *syntax.ProcSubst:
			r.subshell(func() { r.stdin = &unknown; r.list(part.Stmts) })
			f.word(Word{Value: "/dev/fd/" + Hole, Text: part.Op.String() + "…)"})
		case *syntax.ArithmExp:
			r.expression(part.X)
			f.word(number("$((…))"))
		case *syntax.ExtGlob:
			if strings.ContainsAny(part.Pattern.Value, "$`") {
				r.unreadable("the pattern %.80q could run a command", part.Pattern.Value)
			}
			f.word(Word{Value: "*", Text: part.Op.String() + part.Pattern.Value + ")", Glob: true})
		case *syntax.BraceExp:
			if part.Sequence {
				f.word(Word{Value: "*", Text: "{" + part.Elems[0].Lit() + ".." + part.Elems[1].Lit() + "}", Glob: true})
			} else {
				f.word(anyMore)
			}
		}
	}
}

// tilde expands the start of a word, and returns the rest.
func (r *reader) tilde(f *fields, text string) string {
	user, _, _ := strings.Cut(text[1:], "/")
	switch {
	case user == "":
		f.word(r.scalar("HOME"))
	case user == "+":
		f.word(r.scalar("PWD"))
	case user == "root":
		f.text("/root")
	case syntax.ValidName(user):
		f.text("/home/" + user)
	default:
		f.word(Word{Value: Hole, Text: "~" + user})
	}
	return text[1+len(user):]
}

func unescape(f *fields, text string, how quoting) {
	for text != "" {
		plain, rest, escaped := strings.Cut(text, `\`)
		if how == bare {
			f.pattern(plain)
		} else {
			f.text(plain)
		}
		switch {
		case !escaped:
			return
		case rest == "" || how == quoted && !strings.ContainsAny(rest[:1], "$`\\\"\n") || how == document && !strings.ContainsAny(rest[:1], "$`\\\n"):
			f.text(`\`)
			text = rest
		case rest[0] == '\n':
			text = rest[1:]
		default:
			f.text(rest[:1])
			text = rest[1:]
		}
	}
}

func singleQuoted(q *syntax.SglQuoted) Word {
	if !q.Dollar {
		return literal(q.Value)
	}
	// The library knows neither control escapes nor octal ones that overflow.
	text, _, err := expand.Format(&expand.Config{}, q.Value, nil)
	if err != nil || strings.Contains(q.Value, `\c`) || strings.Contains(q.Value, `\x{`) || strings.Contains(text, "\xff") {
		return Word{Value: Hole, Text: "$'" + q.Value + "'"}
	}
	text, _, _ = strings.Cut(text, "\x00")
	return literal(text)
}

// insert adds the words that a parameter or substitution gave.
func (r *reader) insert(f *fields, words []Word, how quoting) {
	_, otherSeparators := r.settled["IFS"]
	for i, w := range words {
		if !r.spend(len(w.Value) + len(w.Text)) {
			return
		}
		if i > 0 && (how == bare || how == quoted) {
			f.end()
		} else if i > 0 {
			f.text(" ")
		}
		switch {
		case how != bare:
			f.word(w)
		case otherSeparators:
			f.word(Word{Value: Hole, Text: w.Text, Splits: true})
		case w.Certain():
			f.split(w.Value)
		default:
			w.Splits = w.Splits || w.Dynamic() || strings.ContainsAny(w.Value, " \t\n")
			f.word(w)
		}
	}
}

// substitution reads $(…). It knows the output of pwd and of a plain mktemp.
func (r *reader) substitution(s *syntax.CmdSubst) Word {
	if s.TempFile || s.ReplyVar {
		r.deeper(&r.levels, func() { r.branch(func() { r.list(s.Stmts) }) })
	} else {
		r.subshell(func() { r.list(s.Stmts) })
	}
	var words []string
	if len(s.Stmts) == 1 && len(s.Stmts[0].Redirs) == 0 {
		if call, ok := s.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Assigns) == 0 && r.functions[call.Args[0].Lit()] == nil {
			for _, arg := range call.Args {
				words = append(words, arg.Lit())
			}
		}
	}
	_, elsewhere := r.settled["TMPDIR"]
	switch command := strings.Join(words, " "); {
	case command == "pwd":
		return r.scalar("PWD")
	case (command == "mktemp" || command == "mktemp -d") && !elsewhere:
		const temporary = "/tmp/tmp.XXXXXXXXXX"
		r.first(written, path.Base(temporary))
		r.first(madeFolder, temporary)
		return literal(temporary)
	}
	return Word{Value: Hole, Text: "$(…)"}
}

// expression reads the substitutions in arithmetic or a test, and forgets the
// variables that it may assign.
func (r *reader) expression(node syntax.Node) {
	if node == nil {
		return
	}
	_, test := node.(*syntax.TestClause)
	forget := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok {
			r.forget(word.Lit())
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Word:
			if !test {
				r.checkQuotes(node)
			}
			if name, _, assigns := strings.Cut(r.value(node, assigned).Value, "="); assigns {
				r.forget(strings.Trim(name, " +-*/"))
			}
			return false
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
				forget(node.X)
			}
		case *syntax.UnaryArithm:
			forget(node.X)
		}
		return r.spend(0)
	})
}
