package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	shells = []string{"sh", "bash", "rbash", "dash", "ash", "zsh", "ksh", "mksh", "yash", "posh"}
	// languages has the letters of the options that give each a program.
	languages = map[string]grammar{
		"python": {short: "cmWX"}, "pypy": {short: "cmWX"}, "node": {short: "epr", long: "eval print require"}, "nodejs": {short: "epr", long: "eval print require"},
		"perl": {short: "eE", attached: "iIMmF"}, "ruby": {short: "eIr"}, "php": {short: "rd"}, "lua": {short: "el"},
		"fish": {short: "c", long: "command"}, "csh": {short: "c"}, "tcsh": {short: "c"},
	}
	programOptions = map[string]string{"node": "ep", "nodejs": "ep", "perl": "eE", "ruby": "e", "php": "r", "lua": "e"}
)

// interpreter reads a program that takes a script. It reports whether that
// leaves no arguments to look at.
func (r *reader) interpreter(name string, args []Word) bool {
	if slices.Contains(shells, name) {
		r.shell(name, args)
		return true
	}
	family := strings.TrimRight(name, "0123456789.")
	if how, ok := languages[family]; ok {
		p := how.leading(args)
		module, runsModule := p.find("m")
		fed := r.stdin != nil && !runsModule && (len(p.operands) == 0 || p.operands[0].Value == "-" || strings.HasPrefix(p.operands[0].Value, "/dev/"))
		if runsModule && slices.Contains([]string{"twine", "webbrowser"}, module.Value) {
			r.subshell(func() { r.run(append([]Word{module}, p.operands...)) })
		}
		if fed || !runsModule && p.has(cmp.Or(programOptions[family], "c"), "--eval", "--print", "--command") {
			r.unreadable("it gives %s a program, which could run any command", name)
		}
	}
	switch name {
	case "awk", "gawk", "mawk":
		if slices.ContainsFunc(args, awkRuns) {
			r.unreadable("it gives %s a program that runs commands", name)
		}
	case "pwsh", "powershell", "cmd":
		r.unreadable("it runs %s, whose language the check does not read", name)
	}
	return false
}

func awkRuns(program Word) bool {
	text := strings.NewReplacer(" ", "", `"|"`, "", "||", "").Replace(program.Value)
	return strings.Contains(text, "system(") || strings.Contains(text, "|getline") || strings.Contains(text, `|"`) && strings.Contains(text, "print")
}

func (r *reader) shell(name string, args []Word) {
	var given []string
	for len(args) > 0 && args[0].Certain() && strings.IndexAny(args[0].Value, "-+") == 0 {
		option := args[0].Value
		args = args[1:]
		values := 0
		switch {
		case option == "--version" || option == "--help":
			return
		case option == "--rcfile" || option == "--init-file":
			r.unreadable("%s reads commands from a file", name)
			values = 1
		case !strings.HasPrefix(option, "--"):
			given = append(given, option)
			values = strings.Count(strings.ToLower(option), "o")
		}
		if args = args[min(values, len(args)):]; option == "--" || option == "-" {
			break
		}
	}
	letters := strings.Join(given, "")
	switch fromInput := len(args) == 0 || strings.Contains(letters, "s"); {
	case strings.Contains(letters, "c"):
		if len(args) > 0 {
			r.script(name, args[0], args[1:])
			r.nameArguments(name, args[1:])
		}
	case !fromInput && args[0].Value != "/dev/stdin":
		if r.nameArguments(name, args); letters != "-n" {
			r.unreadable("it runs the file %.80q", args[0].Text)
		}
	case r.stdin != nil:
		if fromInput {
			args = append(literals(name), args...)
		}
		r.fed(func(code Word) { r.script(name, code, args) })
	}
}

// script reads code for a shell. Whether sh is bash cannot be told, so what
// the two take differently is read in both ways.
func (r *reader) script(shell string, code Word, args []Word) {
	outer := r.dialect
	r.dialect = syntax.LangBash
	r.child(code, args)
	differs := func(token string) bool { return strings.Contains(strings.ReplaceAll(code.Value, "$((", ""), token) }
	if !strings.HasSuffix(shell, "bash") && slices.ContainsFunc([]string{"((", "[[", "$'", "$[", "&>"}, differs) {
		r.dialect = syntax.LangPOSIX
		r.child(code, args)
	}
	r.dialect = outer
}

// fed reads standard input as a script, whose own commands get what is left of it.
func (r *reader) fed(read func(Word)) {
	code := *r.stdin
	if r.stdin = &unknown; code.Value == Hole {
		r.unreadable("a shell runs what it reads from a pipe or a file")
		return
	}
	read(code)
}
