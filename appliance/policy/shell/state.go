package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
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

// enter returns the folders that a path leads to.
func (r *reader) enter(target Word) (dirs []string) {
	if _, searched := r.settled["CDPATH"]; !target.Certain() || target.Value == "-" || searched && !path.IsAbs(target.Value) {
		return []string{Hole}
	}
	for _, w := range r.resolve(target) {
		if r.spend(len(w.Value)); w.Dynamic() {
			w.Value = Hole
		}
		dirs = union(dirs, []string{path.Clean(w.Value)})
	}
	r.visited = union(r.visited, dirs)
	return dirs
}

func (r *reader) changeFolder(target Word) {
	before := r.dirs
	r.dirs = r.enter(target)
	if slices.ContainsFunc(r.dirs, func(dir string) bool {
		return dir != "/tmp" && dir != r.scalar("HOME").Value && r.absolute(dir) != r.root && !r.seen[fact{madeFolder, dir}]
	}) {
		r.missed = union(r.missed, before)
	}
}

// settle allows for a cd that failed.
func (r *reader) settle() { r.dirs, r.missed = union(r.dirs, r.missed), nil }

// resolve returns the paths that words may name, from each folder that the shell may be in.
func (r *reader) resolve(words ...Word) (paths []Word) {
	for _, w := range words {
		if path.IsAbs(w.Value) || strings.HasPrefix(w.Value, Hole) {
			paths = append(paths, w)
			continue
		}
		for _, dir := range r.dirs {
			from := w
			if r.spend(len(dir) + len(w.Value)); dir != "." {
				from.Value = dir + "/" + w.Value
			}
			paths = append(paths, from)
		}
	}
	return paths
}
