package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// function has every body that a name has been given.
type function struct {
	bodies []*syntax.Stmt
	// read counts the bodies that have been read for each call so far.
	read            int
	running, missed bool
}

func (r *reader) define(d *syntax.FuncDecl) {
	if d.Name == nil {
		r.unreadable("it defines a function with no name")
		return
	}
	if r.functions == nil {
		r.functions = map[string]*function{}
	}
	f := r.functions[d.Name.Value]
	if f == nil {
		f = &function{}
		r.functions[d.Name.Value] = f
	}
	if r.spend(len(f.bodies)); slices.Contains(f.bodies, d.Body) {
		return
	}
	f.bodies = append(f.bodies, d.Body)
	count := len(f.bodies)
	r.later = append(r.later, func() {
		if f.read < count || f.missed || r.resumed {
			if f.missed || r.resumed {
				r.forgetAll()
			}
			f.running = true
			r.statement(d.Body)
			f.running = false
		}
	})
}

// invoke reads the function that a command calls, if it calls one.
func (r *reader) invoke(words []Word) {
	f := r.functions[words[0].Value]
	if f == nil {
		return
	}
	if f.running || r.calls == MaxNesting || r.budget < r.reserve {
		f.missed = true
		r.forgetAll()
		return
	}
	args, blocks := r.variables["@"], r.blocks
	f.running, f.read, r.blocks = true, len(f.bodies), 0
	r.calls++
	for _, body := range f.bodies {
		r.branch(func() {
			r.put("@", variable{words: words[1:]})
			r.statement(body)
		})
	}
	r.calls--
	f.running, r.blocks = false, blocks
	r.put("@", args)
}

func (r *reader) expandAlias(name string, args []Word) {
	text, ok := r.aliases[name]
	if !ok {
		return
	}
	delete(r.aliases, name) // an alias does not expand within itself
	before := r.variables["@"]
	r.branch(func() {
		r.put("@", variable{words: args})
		r.evaluate(literal(text + ` "$@"`))
	})
	r.put("@", before)
	r.aliases[name] = text
}
