package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (r *reader) redirect(d *syntax.Redirect) {
	input := unknown
	switch d.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		input = r.document(d)
	case syntax.WordHdoc:
		input = r.value(d.Word, assigned)
	default:
		for _, w := range r.arguments(d.Word) {
			if r.name(w); d.Op != syntax.RdrIn {
				r.first(written, path.Base(w.Value))
			}
		}
	}
	switch {
	case d.N != nil && strings.HasPrefix(d.N.Value, "{"):
		r.forget(strings.Trim(d.N.Value, "{}"))
	case d.N == nil && d.Op.String()[0] == '<', d.N != nil && strings.Trim(d.N.Value, "0") == "":
		r.stdin = &input
	}
}

func (r *reader) document(d *syntax.Redirect) (text Word) {
	if d.Hdoc == nil {
		return text
	}
	if delimiter := d.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		text = literal(d.Hdoc.Lit())
		r.spend(len(text.Value))
	} else {
		var f fields
		r.parts(&f, d.Hdoc.Parts, document)
		text = f.single()
	}
	if d.Op == syntax.DashHdoc {
		var stripped strings.Builder
		for line := range strings.Lines(text.Value) {
			stripped.WriteString(strings.TrimLeft(line, "\t"))
		}
		text.Value = stripped.String()
	}
	return text
}
