package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// commandVariables hold commands that other programs run.
var commandVariables = []string{
	"PROMPT_COMMAND", "EDITOR", "VISUAL", "PAGER", "MANPAGER", "BROWSER", "SSH_ASKPASS", "GIT_ASKPASS",
	"GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF",
}

// set assigns a value, and reads any command in it.
func (r *reader) set(name string, w Word, export bool) {
	r.put(name, variable{words: []Word{w}, exported: export || r.variables[name].exported})
	if export && name != "HOME" && name != "PATH" {
		r.name(w)
	}
	switch {
	case slices.Contains(commandVariables, name) && w.Value != "":
		r.handOver(w)
	case name == "BASH_ENV", name == "GIT_CONFIG_PARAMETERS", strings.HasPrefix(name, "BASH_FUNC_"),
		strings.HasPrefix(name, "GIT_CONFIG_KEY_") && (!w.Certain() || runsCommand(w.Value)),
		len(name) == 3 && strings.HasPrefix(name, "PS") && strings.ContainsAny(w.Value, "`("+Hole):
		r.unreadable("the variable %s could run a command", name)
	}
}

// handOver reads a command line that a program will run with arguments of its own.
func (r *reader) handOver(code Word) {
	r.child(joined([]Word{code, literal(`"$@"`)}), []Word{unknown, anyMore})
}

func (r *reader) assign(a *syntax.Assign, export bool) {
	name := a.Name.Value
	if name == "BASH_ALIASES" || name == "BASH_CMDS" {
		r.unreadable("%s changes what a command's name means", name)
	}
	switch {
	case a.Array != nil:
		words, plain := []Word{}, !a.Append
		for _, element := range a.Array.Elems {
			if r.expression(element.Index); element.Value != nil {
				words = append(words, r.arguments(element.Value)...)
			}
			plain = plain && element.Index == nil
		}
		if !plain {
			words = nil
		}
		r.put(name, variable{words: words})
	case a.Index != nil || len(r.variables[name].words) > 1:
		r.expression(a.Index)
		r.value(a.Value, assigned)
		r.forget(name)
	case a.Append:
		var f fields
		r.insert(&f, []Word{r.scalar(name)}, assigned)
		f.word(r.value(a.Value, assigned))
		r.set(name, f.single(), export)
	default:
		r.set(name, r.value(a.Value, assigned), export)
	}
}

// declare reads export, local and their kin.
func (r *reader) declare(d *syntax.DeclClause) {
	words, options := literals(d.Variant.Value), ""
	for _, a := range d.Args {
		if a.Name == nil {
			more := r.arguments(a.Value)
			words = append(words, more...)
			options += r.declareWords(more)
			continue
		}
		export := d.Variant.Value == "export" && options == "" || options == "x"
		switch v := r.variables[a.Name.Value]; {
		case !a.Naked:
			r.assign(a, export)
		case export:
			r.put(a.Name.Value, variable{v.words, true})
		default:
			r.forget(a.Name.Value)
		}
		words = append(words, literal(a.Name.Value))
		if strings.ContainsAny(options, "iluc") {
			r.first(volatile, a.Name.Value)
			r.forget(a.Name.Value)
		}
		if d.Variant.Value == "readonly" || strings.Contains(options, "r") {
			r.first(volatile, a.Name.Value) // later assignments fail
		}
	}
	r.record(Command{Words: words})
}

// declareWords takes the arguments of a declaration that are not plain
// assignments, and returns the letters of the options among them.
func (r *reader) declareWords(words []Word) (options string) {
	for _, w := range words {
		r.checkSubscript(w)
		name, _, assigns := strings.Cut(w.Head(), "=")
		option := w.Certain() && strings.IndexAny(w.Value, "-+") == 0
		switch {
		case option && !strings.Contains(w.Value, "n"):
			options += strings.TrimPrefix(w.Value, "-")
		case assigns && syntax.ValidName(name) && !w.Splits:
			r.set(name, w.after(name+"="), false)
			r.forget(name)
		default:
			if option { // a reference, through which any variable can change
				r.first(volatile, "")
			}
			r.forgetValues()
		}
	}
	return options
}
