package shell

import (
	"slices"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// parameter returns the words of $x and its kin.
func (r *reader) parameter(p *syntax.ParamExp, how quoting) []Word {
	if p.Param == nil {
		return []Word{anyMore}
	}
	name, index := p.Param.Value, ""
	if word, ok := p.Index.(*syntax.Word); ok {
		index = word.Lit()
	}
	many := name == "@" || index == "@" || p.Names != 0
	obscure := []Word{{Value: Hole, Text: "${" + name + "…}", Splits: many}}
	words, known := r.lookUp(name, index)
	if p.Index != nil && index == "" {
		known = false
		r.expression(p.Index)
	}
	switch {
	case p.Slice != nil:
		r.expression(p.Slice.Offset)
		r.expression(p.Slice.Length)
		return obscure
	case p.Repl != nil:
		r.value(p.Repl.Orig, assigned)
		r.value(p.Repl.With, assigned)
		return obscure
	case p.Length || !known && slices.Contains([]string{"$", "?", "#", "RANDOM", "BASHPID", "PPID", "UID"}, name) && p.Exp == nil && !p.Excl:
		return []Word{number("$" + name)}
	case p.Exp != nil:
		if w, ok := r.operate(p, words, known && !many && !p.Excl); ok {
			return []Word{w}
		}
		return obscure
	case p.Excl:
		return obscure
	case !known:
		return []Word{{Value: Hole, Text: "$" + name, Splits: many}}
	case how != bare && (name == "*" || index == "*"):
		if _, otherSeparators := r.settled["IFS"]; otherSeparators {
			return obscure
		}
		return []Word{joined(words)}
	}
	return words
}

// operate applies ${x:-y} and its kin, where the result is plain.
func (r *reader) operate(p *syntax.ParamExp, words []Word, known bool) (Word, bool) {
	var operand Word
	r.checkQuotes(p.Exp.Word)
	r.branch(func() { operand = r.value(p.Exp.Word, assigned) })
	set := known && len(words) == 1 && words[0].Head() != ""
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		if set {
			return words[0], true
		}
		return operand, known && p.Exp.Op == syntax.DefaultUnsetOrNull && joined(words).Value == ""
	case syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if set {
			return words[0], true
		}
		r.forget(p.Param.Value)
	case syntax.OtherParamOps:
		if operand.Value == "P" {
			r.unreadable("${%s@P} could run a command", p.Param.Value)
		}
	}
	return Word{}, false
}

func (r *reader) lookUp(name, index string) ([]Word, bool) {
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		name, index = "@", strconv.Itoa(position-1)
	} else if name == "@" || name == "*" {
		name, index = "@", "@"
	}
	v, assigned := r.variables[name]
	if name == "PWD" && !assigned && len(r.dirs) == 1 && r.dirs[0] != Hole {
		return literals(r.absolute(r.dirs[0])), true
	}
	if v.words == nil || index == "@" || index == "*" {
		return v.words, v.words != nil
	}
	i, err := strconv.Atoi("0" + index)
	before := v.words[:min(i+1, len(v.words))]
	switch {
	case err != nil || i < 0 || !r.spend(len(before)) || (name == "@" || len(v.words) > 1 || i > 0) && slices.ContainsFunc(before, func(w Word) bool { return w.Splits || w.Glob }):
		return nil, false
	case i >= len(v.words):
		return literals(""), true
	}
	w := v.words[i]
	w.Splits = false
	return []Word{w}, true
}

func (r *reader) scalar(name string) Word {
	if words, known := r.lookUp(name, ""); known {
		return words[0]
	}
	return Word{Value: Hole, Text: "$" + name}
}
