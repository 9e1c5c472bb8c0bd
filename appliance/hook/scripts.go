package hook

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const homeVariable = "FACTOTUM_HOME=/workspace/" + HomeFolder

// Environment is what hooks have besides a container's usual variables. Python
// would otherwise import from the working directory, where the task writes.
var Environment = []string{
	homeVariable, "PYTHONSAFEPATH=1",
	"PYTHONPATH=/workspace/" + Folder + "/hooks:/workspace/" + HomeFolder + "/hooks",
}

var (
	interpreter = regexp.MustCompile(`^(\.|source|(ba|da|z)?sh|python[0-9.]*|node|perl|ruby)$`)
	// inline is an option that gives an interpreter its program.
	inline  = regexp.MustCompile(`^-([a-zA-Z]*[cm]|p|-eval|)$`)
	wrapper = regexp.MustCompile(`^(env|exec|command|nice|timeout|-.*|\w+=.*|[0-9.]+[smh]?)$`)
)

// scripts returns the files in the workspace that a command visibly runs.
func scripts(command string) (names []string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, arg := range call.Args {
			words = append(words, literal(arg))
		}
		if name := strings.TrimPrefix(path.Clean(script(words)), "/workspace/"); name != "." && filepath.IsLocal(name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// literal returns what a word stands for, or nothing if only running could tell.
func literal(word *syntax.Word) string {
	for node := range syntax.Preorder(word) {
		switch n := node.(type) {
		case *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.ParamExp:
			if n.Param == nil || n.Param.Value != "PWD" && n.Param.Value != "FACTOTUM_HOME" || n.Slice != nil || n.Repl != nil || n.Exp != nil || n.Index != nil {
				return ""
			}
		default:
			return ""
		}
	}
	text, _ := expand.Literal(&expand.Config{Env: expand.ListEnviron("PWD=/workspace", homeVariable)}, word)
	return text
}

// script returns the file that a simple command runs, if it names one.
func script(words []string) string {
	i := slices.IndexFunc(words, func(word string) bool { return !wrapper.MatchString(word) })
	if i < 0 {
		return ""
	}
	program := path.Base(words[i])
	if !interpreter.MatchString(program) {
		if strings.Contains(words[i], "/") {
			return words[i]
		}
		return ""
	}
	for _, word := range words[i+1:] {
		switch {
		case inline.MatchString(word), strings.HasSuffix(word, "e") && word[0] == '-' && !strings.HasSuffix(program, "sh"):
			return ""
		case !strings.HasPrefix(word, "-") && word != "pipefail":
			return word
		}
	}
	return ""
}
