package shell

import (
	"slices"
	"strings"
)

var gitOptions = grammar{short: "Cc", long: "git-dir work-tree namespace super-prefix config-env attr-source"}

// runsCommand reports whether the value of a git setting is a command.
func runsCommand(key string) bool {
	key = strings.ToLower(key)
	last := key[strings.LastIndex(key, ".")+1:]
	return strings.HasPrefix(key, "alias.") || strings.HasPrefix(key, "pager.") || slices.Contains([]string{
		"editor", "pager", "sshcommand", "askpass", "fsmonitor", "external", "textconv", "command", "cmd", "driver",
		"clean", "smudge", "process", "program", "helper",
	}, last) && strings.Contains(key, ".")
}

func (r *reader) git(c *Command) {
	p := gitOptions.leading(c.Words[1:])
	c.Plain = slices.Concat(c.Words[:1], p.operands)
	if p.doubtful || len(p.operands) > 0 && !p.operands[0].Certain() {
		r.unreadable("an argument of %.80q could hide a command", c.String())
	}
	r.apart(func() {
		for _, o := range p.options {
			switch o.name {
			case "C":
				r.dirs = r.enter(o.value)
			case "--work-tree", "--git-dir":
				r.dirs = []string{Hole}
			case "c", "--config-env":
				key, _, _ := strings.Cut(o.value.Value, "=")
				value := o.value.after(key + "=")
				if o.name != "c" {
					value = unknown
				}
				r.gitSetting(key, value, c.Words[:len(c.Words)-len(p.operands)], p.operands)
			}
		}
		if _, elsewhere := r.settled["GIT_WORK_TREE"]; elsewhere {
			r.dirs = []string{Hole}
		}
		if len(p.operands) > 0 {
			r.gitCommand(c, p.operands[0].Value, p.operands[1:])
		}
	})
}

// gitSetting reads the command in a setting. If it is the alias that a command
// uses, it gets that command's options and arguments.
func (r *reader) gitSetting(key string, value Word, ahead, operands []Word) {
	if strings.Contains(key, Hole) {
		r.unreadable("a setting of git could hide a command")
	}
	if !runsCommand(key) || value.Value == "" {
		return
	}
	alias, isAlias := strings.CutPrefix(strings.ToLower(key), "alias.")
	used := isAlias && len(operands) > 0 && strings.EqualFold(operands[0].Value, alias)
	switch {
	case !isAlias:
		r.handOver(value.after("!"))
	case !used && len(ahead) > 0:
	case !used && strings.HasPrefix(value.Value, "!"):
		r.handOver(value.after("!"))
	case !used:
		r.handOver(joined([]Word{literal("git"), value}))
	case strings.HasPrefix(value.Value, "!"):
		r.child(joined([]Word{value.after("!"), literal(`"$@"`)}), operands)
	case !value.Certain() || strings.ContainsAny(value.Value, `'"\`):
		r.child(joined([]Word{literal("git"), value, literal(`"$@"`)}), operands)
		r.unreadable("git splits the alias %.80q by rules of its own", value.Text)
	default:
		expanded := literals(strings.Fields(value.Value)...)
		if len(expanded) > 0 && !strings.EqualFold(expanded[0].Value, alias) {
			r.subshell(func() { r.run(slices.Concat(ahead, expanded, operands[1:])) })
		}
	}
}

func (r *reader) gitCommand(c *Command, verb string, args []Word) {
	is := func(words ...string) bool { return len(args) > 0 && slices.Contains(words, args[0].Value) }
	switch verb {
	case "push":
		c.Publishes = !grammar{short: "o", long: "push-option repo"}.anywhere(args).has("n", "--dry-run")
	case "send-pack", "http-push", "send-email":
		c.Publishes = true
	case "subtree", "lfs", "svn":
		c.Publishes = slices.ContainsFunc(args, func(w Word) bool { return w.Value == "push" || w.Value == "dcommit" })
	case "clean":
		if p := (grammar{short: "e", long: "exclude"}).anywhere(args); !p.has("n", "--dry-run") {
			if slices.ContainsFunc(c.Words, func(w Word) bool { return strings.HasPrefix(strings.ToLower(w.Value), "clean.requireforce") }) {
				p.options = append(p.options, option{name: "f"})
			}
			r.gitRemove(c, p)
		}
	case "rm":
		if p := (grammar{}).anywhere(args); !p.has("n", "--cached", "--dry-run") {
			r.gitRemove(c, p)
		}
	case "mv":
		r.move(args)
	case "config":
		if operands := (grammar{short: "f", long: "file type"}).anywhere(args).operands; len(operands) >= 2 {
			r.gitSetting(operands[len(operands)-2].Value, operands[len(operands)-1], nil, nil)
		}
	case "submodule":
		if i := slices.IndexFunc(args, func(w Word) bool { return w.Value == "foreach" }); i >= 0 {
			r.dirs = []string{Hole}
			r.child(joined(grammar{}.leading(args[i+1:]).operands), nil)
		}
	case "bisect":
		if is("run") {
			r.subshell(func() { r.run(args[1:]) })
		}
	case "rebase", "difftool":
		for _, o := range (grammar{short: "x", long: "exec extcmd"}).anywhere(args).options {
			if (options{o}).has("x", "--exec", "--extcmd") {
				r.child(o.value, nil)
			}
		}
	case "filter-branch":
		r.unreadable("git filter-branch runs commands in a way that the check does not read")
	}
}

// gitRemove takes a pathspec that is not a plain path to mean anything.
func (r *reader) gitRemove(c *Command, p parsed) {
	if len(p.operands) == 0 {
		p.operands = literals(".")
	}
	if r.remove(c, p); c.Forced && slices.ContainsFunc(p.operands, func(w Word) bool { return strings.ContainsAny(w.Value, ":*?[") }) {
		c.Deletes = []Word{unknown}
	}
}
