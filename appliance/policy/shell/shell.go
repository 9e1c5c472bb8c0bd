// Package shell reads a bash script, without running it, to find the commands
// that it would run and the paths that they name. It does no I/O.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits past which a script is refused.
const (
	MaxNesting = 16
	MaxBytes   = 256 << 10
)

// Start is the state in which a script begins.
type Start struct {
	// Root is the absolute path that relative folders and paths start from.
	Root string
	// Dirs are the folders in which the script may start.
	Dirs       []string
	Home, User string
	// Args are nil if they are not known.
	Args []string
}

// Script is what reading found.
type Script struct {
	// Commands has each command once, a wrapper ahead of what it wraps.
	Commands []Command
	// Paths are the words that may name files, absolute or relative to the root.
	Paths []Word
	// Used are those of Paths that something other than a delete names.
	Used []Word
	// Foreign are the drive-letter and UNC paths.
	Foreign []string
	// Moves are the ways in which files get another name.
	Moves []Move
	// Unreadable says why the script may run more than Commands.
	Unreadable string
	// Refusal names the limit that the script is past.
	Refusal string
}

// Move is a rename or a link.
type Move struct{ From, To []Word }

// reader follows a script as a shell would, but down every branch.
type reader struct {
	Script
	state
	root    string
	dialect syntax.LangVariant

	// budget bounds the work, in bytes expanded. Below reserve, loops and
	// functions are read once, for any values, and no longer for each.
	budget, reserve int
	// levels counts shells, substitutions and wrappers, and blocks the
	// compound commands within one function.
	levels, blocks, calls int

	functions map[string]*function
	aliases   map[string]string
	later     []func()
	seen      map[fact]bool
	// settled has the value of each variable that only ever had one.
	settled map[string]variable
	visited []string
	// resumed says that more text may follow, and call any function.
	resumed bool
	// deleting says that the paths being named are those of a delete.
	deleting bool
}

// fact is something that the reader has met.
type fact struct {
	kind factKind
	text string
}

type factKind int

const (
	ran factKind = iota
	named
	used
	written
	madeFolder
	volatile // a variable whose attributes change what is assigned to it
)

// Read reads a script.
func Read(script string, start Start) Script {
	r := newReader(len(script), start)
	r.source(script)
	return r.finish()
}

func newReader(size int, start Start) *reader {
	budget := 1<<20 + 64*size
	r := &reader{root: start.Root, dialect: syntax.LangBash, budget: budget, reserve: budget / 2, seen: map[fact]bool{}, settled: map[string]variable{}}
	r.dirs, r.visited, r.variables = start.Dirs, start.Dirs, map[string]variable{}
	r.put("HOME", variable{words: literals(start.Home), exported: true})
	if start.User != "" {
		r.put("USER", variable{words: literals(start.User), exported: true})
	}
	if start.Args != nil {
		r.put("@", variable{words: literals(start.Args...)})
	}
	if size > MaxBytes {
		r.refuse(fmt.Sprintf("the script is over the limit of %d KiB; write large texts with write_file", MaxBytes>>10))
	}
	return r
}

// finish reads what runs at a time that cannot be told: traps, and functions
// that no command was seen to call.
func (r *reader) finish() Script {
	if len(r.later) > 0 {
		r.state = state{variables: maps.Clone(r.settled), dirs: r.visited, stdin: &unknown}
		r.forget("@")
	}
	for i := 0; i < len(r.later); i++ {
		r.apart(r.later[i])
	}
	return r.Script
}

func (r *reader) unreadable(format string, args ...any) {
	if r.Unreadable == "" {
		r.Unreadable = fmt.Sprintf(format, args...)
	}
}

func (r *reader) refuse(why string) { r.Refusal = cmp.Or(r.Refusal, why) }

// spend reports whether reading may go on.
func (r *reader) spend(bytes int) bool {
	const overhead = 8
	if r.budget -= bytes + overhead; r.budget < 0 {
		r.refuse("the script expands to too much to be checked; split it up")
	}
	return r.Refusal == ""
}

// first reports whether a fact is new, and notes it.
func (r *reader) first(kind factKind, text string) bool {
	known := r.seen[fact{kind, text}]
	r.seen[fact{kind, text}] = true
	return !known
}

var errTooDeep = fmt.Errorf("the script is nested past the limit of %d levels", MaxNesting)

func (r *reader) deeper(depth *int, read func()) {
	if *depth++; *depth > MaxNesting {
		r.refuse(errTooDeep.Error())
	} else {
		read()
	}
	*depth--
}

// source reads text in the present shell. Like a shell, it takes the commands
// ahead of a syntax error.
func (r *reader) source(text string) {
	if !r.spend(len(text)) {
		return
	}
	statements, err := parseAs(r.dialect, text)
	r.list(statements)
	if errors.Is(err, errTooDeep) {
		r.refuse(errTooDeep.Error())
	} else if err != nil {
		r.unreadable("it does not parse (%v)", err)
	}
}

// evaluate reads a word as a script. What is unknown in it could be any syntax.
func (r *reader) evaluate(code Word) {
	if !code.Certain() {
		r.unreadable("the text of the script %.80q is not known until it runs", code.Text)
	}
	r.deeper(&r.levels, func() { r.source(strings.ReplaceAll(code.Value, Hole, "${_}")) })
}

func parse(text string) ([]*syntax.Stmt, error) { return parseAs(syntax.LangBash, text) }

func parseAs(dialect syntax.LangVariant, text string) (statements []*syntax.Stmt, failure error) {
	for statement, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(&shallow{Reader: strings.NewReader(text)}) {
		if err != nil {
			failure = err
		} else {
			statements = append(statements, statement)
		}
	}
	return statements, failure
}

// shallow stops the parser, which has no limit of its own, before deep nesting
// can fill the stack.
type shallow struct {
	*strings.Reader
}

func (s *shallow) Read(p []byte) (int, error) {
	const mostFrames = 5000
	var caller [1]uintptr
	if s.Len() > 0 && int64(s.Len()) < s.Size() && runtime.Callers(mostFrames, caller[:]) > 0 {
		return 0, errTooDeep
	}
	return s.Reader.Read(p)
}

// union returns the folders of both lists, or Hole among them if they are many.
func union(a, b []string) []string {
	const most = 8
	for _, dir := range b {
		if len(a) >= most && !slices.Contains(a, dir) {
			dir = Hole
		}
		if !slices.Contains(a, dir) {
			a = append(slices.Clip(a), dir)
		}
	}
	return a
}
