package shell

import (
	"cmp"
	"slices"
	"strings"
)

// wrapping is how a program that runs another takes its arguments.
type wrapping struct {
	grammar
	// skip counts the operands ahead of the command.
	skip int
	// idle has the letters of options with which it runs nothing.
	idle string
	// line is the letter of an option whose value is a command line.
	line string
}

var wrappers = map[string]wrapping{
	"builtin": {}, "busybox": {}, "toybox": {}, "nohup": {}, "setsid": {}, "unbuffer": {}, "chronic": {},
	"eatmydata": {}, "torsocks": {}, "caffeinate": {grammar: grammar{short: "tw"}}, "valgrind": {},
	"command":  {idle: "vV"},
	"exec":     {grammar: grammar{short: "a"}},
	"env":      {grammar: grammar{short: "uCSaP", long: "unset chdir split-string argv0"}},
	"sudo":     {grammar: grammar{short: "aCcDghpRrTtUu", long: "auth-type close-from chdir group host prompt chroot role type command-timeout other-user user"}, idle: "lV"},
	"doas":     {grammar: grammar{short: "aCu"}},
	"pkexec":   {grammar: grammar{long: "user"}},
	"gosu":     {skip: 1},
	"nice":     {grammar: grammar{short: "n", long: "adjustment"}},
	"ionice":   {grammar: grammar{short: "cnpPu", long: "class classdata pid pgid uid"}},
	"chrt":     {grammar: grammar{short: "TPD", long: "sched-runtime sched-period sched-deadline"}, skip: 1},
	"taskset":  {skip: 1},
	"timeout":  {grammar: grammar{short: "ks", long: "kill-after signal"}, skip: 1},
	"time":     {grammar: grammar{short: "fo", long: "format output"}},
	"stdbuf":   {grammar: grammar{short: "ioe", long: "input output error"}},
	"chroot":   {grammar: grammar{long: "userspec groups"}, skip: 1},
	"unshare":  {grammar: grammar{short: "RwSG", long: "root wd setuid setgid propagation setgroups"}},
	"nsenter":  {grammar: grammar{short: "tSG", attached: "muinpCUTrw", long: "target setuid setgid"}},
	"setpriv":  {grammar: grammar{long: "reuid regid groups inh-caps ambient-caps bounding-set pdeathsig"}},
	"prlimit":  {grammar: grammar{short: "po", attached: "cdefilmnqrstuvxy", long: "pid output"}},
	"fakeroot": {grammar: grammar{short: "lisb", long: "lib faked"}},
	"strace":   {grammar: grammar{short: "abeEIoOpPsSuUX", long: "output"}},
	"ltrace":   {grammar: grammar{short: "aAeFlnopsuwx", long: "output"}},
	"xvfb-run": {grammar: grammar{short: "efnpsw", long: "error-file auth-file server-num server-args wait"}},
	"npx":      {grammar: grammar{short: "pcw", long: "package call workspace"}, line: "c"},
	"flock":    {grammar: grammar{short: "wEc", long: "wait timeout conflict-exit-code command"}, skip: 1, line: "c"},
	"script":   {grammar: grammar{short: "cEIOBTmo", attached: "t", long: "command echo log-in log-out log-io log-timing logging-format output-limit"}, line: "c"},
	"su":       {grammar: grammar{short: "cgGsw", long: "command group supp-group shell session-command"}, line: "c"},
	"runuser":  {grammar: grammar{short: "cgGsuw", long: "command group supp-group shell session-command user"}, line: "c"},
	"watch":    {grammar: grammar{short: "nq", attached: "d", long: "interval equexit"}},
	"xargs":    {grammar: grammar{short: "adEILnPs", attached: "eil", long: "arg-file delimiter max-args max-procs max-chars process-slot-var"}},
}

// wrapper reads a program that runs another, and reports whether it is one.
func (r *reader) wrapper(name string, args []Word) bool {
	how, ok := wrappers[name]
	if !ok {
		return r.runner(name, args)
	}
	p := how.leading(args)
	if name == "su" || name == "script" || name == "runuser" && !p.has("u", "--user") {
		p = how.anywhere(args)
		p.operands = literals("sh")
	}
	if p.has(how.idle) {
		return true
	}
	skipped := p.operands[:min(how.skip, len(p.operands))]
	p.operands = p.operands[len(skipped):]
	if p.doubtful && name != "env" && name != "sudo" || slices.ContainsFunc(p.options, func(o option) bool { return o.value.Splits }) {
		r.unreadable("an argument of %s could hide a command", name)
	}
	for _, o := range p.options {
		r.name(o.value)
	}
	r.nameArguments(name, skipped)
	if name == "flock" {
		after := how.leading(p.operands)
		p.options, p.operands = slices.Concat(p.options, after.options), after.operands
	}
	if line, ok := p.find(how.line, "--command", "--call", "--session-command"); ok && how.line != "" {
		r.child(line, nil)
		return true
	}
	if name == "command" || name == "builtin" {
		r.deeper(&r.levels, func() { r.run(p.operands) })
	} else {
		r.subshell(func() { r.wrapped(name, p) })
	}
	return true
}

func (r *reader) wrapped(name string, p parsed) {
	switch name {
	case "env", "sudo", "doas":
		r.environment(name, p)
	case "xargs":
		r.xargs(p)
	case "watch":
		if p.has("x", "--exec") {
			r.run(p.operands)
		} else {
			r.child(joined(p.operands), nil)
		}
	case "chroot", "unshare", "nsenter":
		r.dirs = union(r.dirs, []string{Hole})
		r.run(orShell(p.operands))
	default:
		r.run(p.operands)
	}
}

func orShell(words []Word) []Word {
	if len(words) == 0 {
		return literals("sh")
	}
	return words
}

// environment reads the wrappers that take assignments ahead of the command.
func (r *reader) environment(name string, p parsed) {
	words := p.operands
	if len(words) > 0 && words[0].Value == "-" {
		words, p.options = words[1:], append(p.options, option{name: "i"})
	}
	if name != "env" || p.has("iu", "--ignore-environment", "--unset") {
		r.forgetValues()
	}
	if dir, ok := p.find(map[string]string{"env": "C", "sudo": "D"}[name], "--chdir"); ok {
		r.dirs = r.enter(dir)
	}
	if slices.ContainsFunc(p.options, func(o option) bool { return o.name == "--" }) {
		r.unreadable("an option of %s could hide a command", name)
	}
	if first := slices.IndexFunc(p.options, func(o option) bool { return options{o}.has("S", "--split-string") }); name == "env" && first >= 0 {
		line := p.options[first].value
		if strings.ContainsAny(line.Value, `\;&|<>()#`) || first < len(p.options)-1 {
			r.unreadable("env splits %.80q by rules of its own", line.Text)
		}
		r.child(joined([]Word{literal("env"), line, literal(`"$@"`)}), append([]Word{unknown}, words...))
		return
	}
	if p.doubtful && (len(words) == 0 || len(p.options) > 0 && !strings.Contains(words[0].Head(), "=")) {
		r.unreadable("an argument of %s could hide a command", name)
	}
	for ; len(words) > 0 && !words[0].Splits; words = words[1:] {
		variable, _, assigns := strings.Cut(words[0].Head(), "=")
		if !assigns {
			break
		}
		r.set(variable, words[0].after(variable+"="), true)
	}
	if name != "env" && p.has("si", "--shell", "--login") {
		words = orShell(words)
	}
	r.run(words)
}

func (r *reader) xargs(p parsed) {
	if len(p.operands) == 0 {
		return
	}
	r.stdin = &unknown
	if mark, ok := p.find("Ii", "--replace"); ok {
		if !mark.Certain() {
			r.unreadable("what xargs replaces is not known until it runs")
		}
		r.run(replace(p.operands, cmp.Or(mark.Value, "{}"), unknown))
		if !p.has("nLl", "--max-args", "--max-lines") { // which may turn replacing off
			return
		}
	}
	r.run(append(slices.Clip(p.operands), anyMore))
}

// replace puts a word in the place of a mark, wherever that appears.
func replace(words []Word, mark string, with Word) []Word {
	words = slices.Clone(words)
	for i, w := range words {
		if w.Value == mark {
			words[i].Value, words[i].Glob = with.Value, with.Glob
		} else {
			words[i].Value = strings.ReplaceAll(w.Value, mark, Hole)
		}
	}
	return words
}

// runner reads the programs that run a command given in a way of their own.
func (r *reader) runner(name string, args []Word) bool {
	switch name {
	case "find":
		r.find(args)
	case "uv", "poetry", "pipenv", "pdm", "conda", "bundle", "npm", "pnpm", "yarn":
		verb := "run"
		if slices.Contains([]string{"bundle", "npm", "pnpm", "yarn"}, name) {
			verb = "exec"
		}
		if len(args) > 1 && args[0].Value == verb {
			p := grammar{short: "npc", long: "name prefix python with package project directory extra group env-file call"}.leading(args[1:])
			if line, ok := p.find("c", "--call"); ok {
				r.child(line, nil)
			}
			r.subshell(func() { r.run(p.operands) })
		}
	case "parallel", "at", "batch", "tmux", "screen", "expect", "gdb", "entr", "sg", "newgrp":
		r.unreadable("%s runs commands in a way that the check does not read", name)
	}
	return false
}
