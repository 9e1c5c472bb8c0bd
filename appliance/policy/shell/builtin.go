package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// builtin follows the commands that change the shell itself.
func (r *reader) builtin(name string, args []Word) {
	if slices.Contains([]string{"test", "[", "let"}, name) {
		for _, w := range args {
			r.checkSubscript(w)
		}
	}
	switch name {
	case "cd", "pushd":
		operands := grammar{}.leading(args).operands
		switch {
		case name == "cd" && len(operands) == 0:
			r.changeFolder(r.scalar("HOME"))
		case len(operands) == 0 || strings.HasPrefix(operands[0].Value, "+") || name == "pushd" && len(args) > 1:
			r.dirs = union(r.dirs, []string{Hole})
		default:
			r.name(operands[0])
			r.changeFolder(operands[0])
		}
	case "popd":
		r.dirs = r.visited
	case "eval":
		if len(args) > 0 && args[0].Value == "--" {
			args = args[1:]
		}
		code := joined(args)
		if r.evaluate(code); !code.Certain() {
			r.forgetAll()
		}
	case "source", ".":
		r.include(args)
	case "trap":
		r.trap(grammar{}.leading(args).operands)
	case "alias":
		r.alias(args)
	case "set":
		r.setOptions(args)
	case "shift":
		r.shift(args)
	case "export", "declare", "typeset", "local", "readonly":
		r.declareWords(args)
	case "printf", "wait":
		if target, ok := (grammar{short: "vp"}).leading(args).find("vp"); ok {
			r.forgetNamed(target)
		}
	case "read", "unset", "getopts", "let":
		r.forgetNamed(args...)
	case "mapfile", "readarray", "compgen", "complete", "bind", "hash", "enable", "fc":
		letters := map[string]string{"bind": "x", "hash": "p", "enable": "fn", "compgen": "CFW"}[name] + "C"
		if name == "fc" || (grammar{}).anywhere(args).has(letters) {
			r.unreadable("%s can run a command that the script does not spell out", name)
		}
		r.forgetNamed(args...)
	}
}

// forgetNamed forgets each variable that the words could name.
func (r *reader) forgetNamed(words ...Word) {
	for _, w := range words {
		r.checkSubscript(w)
		name, _, _ := strings.Cut(strings.ReplaceAll(w.Value, "[", "="), "=")
		if w.Certain() {
			r.forget(strings.TrimPrefix(name, "-a"))
		} else {
			r.forgetValues()
		}
	}
}

func (r *reader) include(args []Word) {
	switch {
	case len(args) == 0:
	case args[0].Value == "/dev/stdin" && r.stdin != nil:
		r.fed(r.evaluate)
	case strings.HasSuffix(args[0].Value, "/bin/activate") && !r.seen[fact{written, "activate"}]:
		// A virtual environment's script hides no more than the programs beside it.
	case args[0].Value == "/etc/os-release":
		r.forgetValues()
	default:
		r.unreadable("it runs the file %.80q", args[0].Text)
		r.forgetAll()
	}
}

func (r *reader) trap(operands []Word) {
	if len(operands) == 0 || operands[0].Value == "-" || len(operands) == 1 && operands[0].Certain() {
		return
	}
	levels := r.levels
	early := slices.ContainsFunc(operands[1:], func(w Word) bool { return w.Value != "EXIT" && w.Value != "0" })
	read := func() {
		mark := len(r.trail)
		r.evaluate(operands[0])
		if early && slices.ContainsFunc(r.trail[mark:], func(c change) bool { return c.existed && c.name != "@" }) {
			r.unreadable("a trap changes a variable at a time that cannot be told")
		}
	}
	if !r.spend(len(r.variables)) {
		return
	}
	known := maps.Clone(r.variables)
	r.later = append(r.later, func() {
		r.levels = levels
		r.apart(read)
		// A variable that is assigned after the trap may still be empty when
		// it fires. That can change which command runs.
		for name := range r.variables {
			if r.spend(0) && known[name].words == nil {
				r.forget(name)
			}
		}
		listed := len(r.Commands)
		r.apart(read)
		for i := range r.Commands[listed:] {
			r.Commands[listed+i].Deletes = nil
		}
		r.levels = 0
	})
}

func (r *reader) alias(args []Word) {
	for _, w := range args {
		name, _, defines := strings.Cut(w.Head(), "=")
		if !defines {
			if !w.Certain() {
				r.unreadable("the alias %.80q is not known until it runs", w.Text)
			}
			continue
		}
		text := w.after(name + "=")
		r.handOver(text)
		if r.aliases == nil {
			r.aliases = map[string]string{}
		}
		r.aliases[name] = strings.ReplaceAll(text.Value, Hole, "${_}")
	}
}

func (r *reader) setOptions(args []Word) {
	for i := 0; i < len(args); i++ {
		switch option := args[i].Value; {
		case !args[i].Certain():
			r.strict = false
			r.forget("@")
			return
		case option == "--" || option == "-":
			r.put("@", variable{words: args[i+1:]})
			return
		case strings.IndexAny(option, "-+") != 0:
			r.put("@", variable{words: args[i:]})
			return
		default:
			if strings.Contains(option, "o") && i+1 < len(args) {
				if i++; args[i].Value == "errexit" {
					option += "e"
				}
			}
			if strings.Contains(option, "e") {
				r.strict = option[0] == '-'
			}
		}
	}
}

func (r *reader) shift(args []Word) {
	count, words := 1, r.variables["@"].words
	if len(args) > 0 {
		var err error
		if count, err = strconv.Atoi(args[0].Value); err != nil {
			count = -1
		}
	}
	if count < 0 || count > len(words) || slices.ContainsFunc(words[:count], func(w Word) bool { return w.Splits || w.Glob }) {
		r.forget("@")
		return
	}
	r.put("@", variable{words: words[count:]})
}
