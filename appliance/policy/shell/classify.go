package shell

import (
	"path"
	"slices"
	"strings"
)

// family is a program with subcommands.
type family struct {
	// grammar is that of the options ahead of the subcommand.
	grammar
	// publishing lists the subcommands that publish.
	publishing []string
}

var (
	nodeFamily = family{
		grammar{short: "wCF", long: "prefix registry workspace userconfig cache loglevel tag access otp dir filter cwd"},
		[]string{"publish", "pub", "unpublish", "deprecate", "npm publish", "dist-tag add", "dist-tag rm"},
	}
	imageFamily = family{
		grammar{short: "Hcl", long: "host context config log-level"},
		[]string{"push", "image push", "manifest push", "compose push"},
	}
	forgeFamily = family{grammar{short: "R", long: "repo hostname"}, nil}
	publisher   = family{grammar{short: "CP", long: "directory project"}, []string{"publish", "upload"}}

	families = map[string]family{
		"npm": nodeFamily, "pnpm": nodeFamily, "yarn": nodeFamily, "bun": nodeFamily, "lerna": nodeFamily,
		"docker": imageFamily, "podman": imageFamily, "buildah": imageFamily, "helm": {grammar{short: "n", long: "namespace"}, []string{"push"}},
		"gh": forgeFamily, "glab": forgeFamily, "hub": {publishing: []string{"push", "pull-request", "release create", "issue create"}},
		"poetry": publisher, "uv": publisher, "flit": publisher, "hatch": publisher, "pdm": publisher, "twine": publisher,
		"deno": publisher, "jsr": publisher, "vsce": publisher, "maturin": publisher,
		"cargo":   {grammar{short: "CZ", long: "config color"}, []string{"publish", "yank"}},
		"gem":     {publishing: []string{"push", "yank"}},
		"dotnet":  {publishing: []string{"nuget push"}},
		"nuget":   {publishing: []string{"push"}},
		"mvn":     {grammar{short: "fsPD", long: "file settings"}, []string{"deploy", "clean deploy"}},
		"gradle":  {grammar{short: "pPD"}, []string{"publish"}},
		"gradlew": {grammar{short: "pPD"}, []string{"publish"}},
		"kubectl": {grammar: grammar{short: "ns", long: "namespace context kubeconfig cluster server user"}},
		"pip":     {grammar: grammar{long: "python proxy cache-dir log"}},
		"go":      {grammar: grammar{short: "C"}},
	}

	// forgeSubjects and forgeWrites make up the commands of gh and glab that publish.
	forgeSubjects = []string{"pr", "mr", "issue", "release", "repo", "gist", "label", "workflow", "secret", "variable", "project"}
	forgeWrites   = []string{
		"create", "new", "edit", "update", "delete", "delete-asset", "close", "reopen", "merge", "comment", "note", "review", "approve", "ready",
		"upload", "fork", "rename", "archive", "transfer", "run", "set", "lock", "pin", "sync",
	}

	openers = []string{
		"xdg-open", "open", "gio", "gnome-open", "kde-open", "wslview", "start", "explorer", "start-process", "webbrowser", "sensible-browser",
		"x-www-browser", "www-browser", "firefox", "chrome", "google-chrome", "chromium", "chromium-browser", "msedge",
	}
)

func subcommanded(name string) bool {
	_, ok := families[name]
	return ok || name == "git"
}

// classify finds what a command deletes, moves, opens or publishes.
func (r *reader) classify(name string, c *Command) {
	args := c.Words[1:]
	switch name {
	case "rm":
		r.remove(c, grammar{}.anywhere(args))
	case "find":
		roots, rest := findRoots(args)
		if c.Forced = slices.ContainsFunc(rest, func(w Word) bool { return w.Value == "-delete" }); c.Forced {
			for _, root := range roots {
				if r.spend(len(args)) {
					c.Deletes = append(c.Deletes, r.resolve(found(root, args))...)
				}
			}
		}
	case "remove-item", "del", "erase", "rd":
		if slices.ContainsFunc(args, func(w Word) bool { return slices.Contains([]string{"-force", "/f", "/q"}, strings.ToLower(w.Value)) }) {
			c.Forced, c.Deletes = true, []Word{unknown}
		}
	case "mv", "ln":
		r.move(args)
		r.noteWritten(args)
	case "cp", "install", "tee", "chmod":
		r.noteWritten(args[min(len(args), map[string]int{"chmod": 1}[name]):])
	case "mkdir":
		for _, dir := range r.resolve(grammar{short: "m", long: "mode"}.anywhere(args).operands...) {
			r.first(madeFolder, path.Clean(dir.Value))
		}
	default:
		if f, ok := families[name]; ok {
			r.subcommand(name, f, c)
		} else if slices.Contains(openers, name) {
			c.Opens = slices.ContainsFunc(args, isURL) && !slices.ContainsFunc(args, func(w Word) bool { return strings.HasPrefix(w.Value, "--headless") })
		}
	}
}

func isURL(w Word) bool {
	text := strings.ToLower(w.Value)
	return strings.Contains(text, "://") || strings.HasPrefix(text, "mailto:") || strings.HasPrefix(text, "www.") || strings.HasPrefix(text, Hole)
}

func (r *reader) remove(c *Command, p parsed) {
	if c.Forced = p.has("f", "--force"); c.Forced {
		c.Deletes = r.resolve(p.operands...)
	} else if p.doubtful {
		r.unreadable("an argument of %.80q could hide a force flag", c.String())
	}
}

func (r *reader) move(args []Word) {
	p := grammar{short: "tS", long: "target-directory suffix"}.anywhere(args)
	if len(p.operands) == 0 {
		return
	}
	from := p.operands
	to, ok := p.find("t", "--target-directory")
	switch {
	case ok:
	case len(from) == 1:
		to = literal(".")
	default:
		from, to = from[:len(from)-1], from[len(from)-1]
	}
	if p.has("s", "--symbolic") && !p.has("r", "--relative") && !path.IsAbs(from[0].Value) {
		from = []Word{unknown} // it is relative to the link
	}
	if to.Splits {
		to = unknown
	}
	r.Moves = append(r.Moves, Move{r.resolve(from...), r.resolve(to)})
}

// noteWritten notes files that a command makes, which could be run next.
func (r *reader) noteWritten(files []Word) {
	for _, w := range files {
		r.first(written, path.Base(w.Value))
	}
}

func (r *reader) subcommand(name string, f family, c *Command) {
	args := c.Words[1:]
	if name == "cargo" && len(args) > 0 && strings.HasPrefix(args[0].Value, "+") {
		args = args[1:]
	}
	rest := f.leading(args).operands
	if len(rest) == 0 {
		return
	}
	forge := name == "gh" || name == "glab"
	if forge && rest[0].Value != "api" {
		rest = append(rest[:1:1], f.leading(rest[1:]).operands...)
	}
	c.Plain = slices.Concat(c.Words[:1], rest)
	switch {
	case forge && rest[0].Value == "api":
		c.Publishes = writesThroughAPI(rest[1:])
	case forge:
		c.Publishes = len(rest) > 1 && slices.Contains(forgeSubjects, rest[0].Value) && slices.Contains(forgeWrites, rest[1].Value)
	default:
		if name == "yarn" && rest[0].Value == "workspace" {
			rest = rest[min(2, len(rest)):]
		}
		c.Publishes = slices.ContainsFunc(f.publishing, func(words string) bool { return starts(rest, strings.Fields(words)) == Yes })
	}
	if slices.ContainsFunc(args, func(w Word) bool { return w.Value == "--dry-run" || w.Value == "--help" }) {
		c.Publishes = false
	}
}

// writesThroughAPI follows gh api, whose method is POST if it is given fields.
func writesThroughAPI(args []Word) bool {
	p := grammar{short: "XfFHqtp", long: "method field raw-field header input jq template preview cache hostname"}.anywhere(args)
	if method, ok := p.find("X", "--method"); ok {
		verb := strings.ToUpper(strings.TrimPrefix(method.Value, "="))
		if verb == "GET" || verb == "HEAD" || len(p.operands) == 0 || p.operands[0].Value != "graphql" {
			return verb != "GET" && verb != "HEAD"
		}
	}
	if len(p.operands) > 0 && p.operands[0].Value == "graphql" {
		return p.has("", "--input") || slices.ContainsFunc(p.options, func(o option) bool {
			return strings.HasPrefix(o.value.Value, "query=") && (strings.Contains(o.value.Value, "mutation") || strings.ContainsAny(o.value.Value, "@"+Hole))
		})
	}
	return p.has("fF", "--field", "--raw-field", "--input")
}
