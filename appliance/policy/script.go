package policy

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy/shell"
)

// Script is what a Compute would run, where it can start commands.
type Script struct {
	Source
	Commands []Command
	// Paths are the files that it names, and Foreign its drive-letter and UNC paths.
	Paths   []Mention
	Foreign []string
	// Unreadable says why it may run more than Commands, and Refusal which limit it is past.
	Unreadable, Refusal string
	// Unentered says that it is typed text that cannot run until more is typed.
	Unentered bool
	// Unproxied says that no proxy will ask when it publishes.
	Unproxied bool
}

// Source is all that makes two scripts identical.
type Source struct {
	Kind   SourceKind
	Text   string
	Args   []string
	Folder string
}

// SourceKind says how a script reaches what runs it.
type SourceKind string

// The kinds of source.
const (
	ShellScript  SourceKind = "script"
	TypedText    SourceKind = "typed text"
	NativePython SourceKind = "Python program"
	HostScript   SourceKind = "script on the host"
)

// Command is one command of a script.
type Command struct {
	shell.Command
	// Danger says what makes it dangerous, if anything does.
	Danger string
}

// Mention is a path in a script.
type Mention struct {
	Place
	// Given is the path as the script has it, which is all that the model is told.
	Given string
	// Pattern says that Named has wildcards.
	Pattern bool
	// Own says that it is the task's own, unless the blacklist lists it by name.
	Own bool
}

// Dangerous reports whether any command is.
func (s *Script) Dangerous() bool {
	return slices.ContainsFunc(s.Commands, func(c Command) bool { return c.Danger != "" })
}

// Parsed lists the commands for the owner, one a line, unless that would only repeat the script.
func (s *Script) Parsed() string {
	const most = 50
	var lines []string
	for _, c := range s.Commands[:min(len(s.Commands), most)] {
		lines = append(lines, c.String())
	}
	if extra := len(s.Commands) - most; extra > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more", extra))
	}
	if parsed := strings.Join(lines, "\n"); parsed != strings.TrimSpace(s.Text) {
		return parsed
	}
	return ""
}

// exact returns what remembers this script and no other.
func (s Source) exact() api.Commands {
	text := fmt.Sprintf("exactly the %s %s", s.Kind, excerpt(strings.TrimSpace(s.Text)))
	if len(s.Args) > 0 {
		text += " with the arguments " + excerpt(strings.Join(s.Args, " "))
	}
	if s.Folder != "." {
		text += " in " + s.Folder
	}
	return api.Commands{Text: text, Exact: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", s)))}
}

// excerpt quotes the start of a text, on one line.
func excerpt(text string) string {
	const most = 120
	short := fmt.Sprintf("%.*s", most, text)
	if len(short) < len(text) {
		short += "…"
	}
	return "`" + strings.NewReplacer("\n", " ⏎ ", "\r", " ⏎ ").Replace(short) + "`"
}
