package shell

import (
	"slices"
)

// state is what is known of one shell at one point of its script.
type state struct {
	variables map[string]variable
	// trail has the earlier value of each assignment, so that a branch costs
	// what it changes.
	trail []change
	// dirs are the folders that the shell may be in, and missed those that it
	// is in instead if the last cd failed.
	dirs, missed []string
	// stdin is nil for the process's own input, which is checked as it is typed.
	stdin *Word
	// strict says that a failed command ends the script.
	strict bool
}

// variable has nil words if its value is unknown.
type variable struct {
	words    []Word
	exported bool
}

type change struct {
	name    string
	was     variable
	existed bool
}

// shellVariables are assigned by the shell itself, as a side effect of commands.
var shellVariables = []string{"_", "REPLY", "OPTARG", "MAPFILE", "BASH_REMATCH", "BASH_COMMAND", "COPROC", "PWD", "OLDPWD", "DIRSTACK", "FUNCNAME"}

func (r *reader) put(name string, v variable) {
	for _, w := range v.words {
		if name != "@" && r.spend(len(w.Value)) {
			r.checkSubscript(w)
		}
	}
	if slices.Contains(shellVariables, name) || r.seen[fact{volatile, name}] || r.seen[fact{volatile, ""}] {
		v.words = nil
	}
	was, existed := r.variables[name]
	r.trail = append(r.trail, change{name, was, existed})
	r.variables[name] = v
	if earlier, ok := r.settled[name]; ok && !slices.Equal(earlier.words, v.words) {
		v.words = nil
	}
	r.settled[name] = v
}

func (r *reader) forget(name string) { r.put(name, variable{}) }

// forgetAll follows a command that could have done anything to the shell.
func (r *reader) forgetAll() {
	r.forgetValues()
	r.dirs = union(r.dirs, []string{Hole})
}

// forgetValues keeps HOME, which more likely still names the blacklisted folders than not.
func (r *reader) forgetValues() {
	for name, v := range r.variables {
		if r.spend(0) && v.words != nil && name != "HOME" {
			r.forget(name)
		}
	}
}

// undo takes back the assignments since a point of the trail.
func (r *reader) undo(mark int) {
	for _, c := range slices.Backward(r.trail[mark:]) {
		if r.variables[c.name] = c.was; !c.existed {
			delete(r.variables, c.name)
		}
	}
	r.trail = r.trail[:mark]
}

// branch reads commands that may or may not run. It reports whether less is known afterwards.
func (r *reader) branch(read func()) (widened bool) {
	mark, dirs, strict := len(r.trail), r.dirs, r.strict
	read()
	after := map[string][]Word{}
	for _, c := range r.trail[mark:] {
		r.spend(0)
		if _, again := after[c.name]; !again {
			after[c.name] = r.variables[c.name].words
		}
		if !slices.Equal(c.was.words, after[c.name]) {
			after[c.name] = nil // a break or return could have left it at that value
		}
	}
	r.undo(mark)
	for name, words := range after {
		if was := r.variables[name].words; words == nil || !slices.Equal(was, words) {
			widened = widened || was != nil
			r.variables[name], r.trail = variable{}, append(r.trail, change{name, r.variables[name], true})
		}
	}
	r.dirs, r.strict = union(dirs, r.dirs), strict && r.strict
	return widened || len(r.dirs) > len(dirs)
}

// repeat reads the body of a loop until another round could show nothing new.
func (r *reader) repeat(read func()) {
	for r.branch(read) && r.spend(0) {
		continue
	}
}

// apart reads commands whose changes to the shell are lost.
func (r *reader) apart(read func()) {
	before := r.state
	read()
	r.undo(len(before.trail))
	before.trail = r.trail
	r.state = before
}

func (r *reader) subshell(read func()) { r.deeper(&r.levels, func() { r.apart(read) }) }

// child reads a script in a new shell, which has only the exported variables.
func (r *reader) child(code Word, args []Word) {
	parent := r.state
	r.state = state{variables: map[string]variable{}, dirs: r.dirs, stdin: r.stdin}
	for name, v := range parent.variables {
		if r.spend(0) && v.exported {
			r.variables[name] = v
		}
	}
	r.variables["@"] = variable{words: []Word{}}
	if len(args) > 0 {
		r.variables["0"], r.variables["@"] = variable{words: args[:1]}, variable{words: args[1:]}
		if args[0].Splits || args[0].Glob {
			r.variables["@"] = variable{}
		}
	}
	r.evaluate(code)
	r.state = parent
}
