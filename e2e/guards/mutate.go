package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// switchName is the variable that names the guard to turn off. Only the overlay knows it.
const switchName = "FACTOTUM_GUARD_OFF"

// mutants returns the text of each file that an edit touches. So that one build
// serves all guards, an edited function starts with a switch to its edited copy.
func mutants(root string, guards []guard) (map[string]string, error) {
	sources := map[string]string{}
	for _, g := range guards {
		for _, e := range g.edits {
			if sources[e.file] != "" {
				continue
			}
			source, err := os.ReadFile(filepath.Join(root, e.file))
			if err == nil {
				sources[e.file], err = withSwitches(e.file, string(source), guards)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w; bring e2e/guards/table.go up to date", e.file, err)
			}
		}
	}
	return sources, nil
}

func withSwitches(file, source string, guards []guard) (string, error) {
	whole, err := functions(source)
	if err != nil {
		return "", err
	}
	switches := make([]string, len(whole))
	for _, g := range guards {
		edited, err := g.apply(file, source)
		if err != nil {
			return "", err
		}
		for i, f := range edited {
			if f.body == whole[i].body {
				continue
			}
			call := fmt.Sprintf("return func() %s %s()", f.results, f.body)
			if f.results == "" {
				call = fmt.Sprintf("func() %s(); return", f.body)
			}
			switches[i] += fmt.Sprintf("\nif guardOS.Getenv(%q) == %q { %s }\n", switchName, g.name, call)
		}
	}
	for i, f := range slices.Backward(whole) {
		source = source[:f.start] + switches[i] + source[f.start:]
	}
	clause := packageClause.FindString(source)
	return strings.Replace(source, clause, clause+"import guardOS \"os\"\n", 1), nil
}

var packageClause = regexp.MustCompile(`(?m)^package \w+\n`)

// apply returns a file's functions as they are without the guard.
func (g guard) apply(file, source string) ([]function, error) {
	for _, e := range g.edits {
		if e.file != file {
			continue
		}
		if n := strings.Count(source, e.text); n != 1 {
			return nil, fmt.Errorf("it has %q %d times, not once", e.text, n)
		}
		source = strings.Replace(source, e.text, e.replacement, 1)
	}
	return functions(source)
}

type function struct {
	results, body string
	// start is the offset after its opening brace.
	start int
}

func functions(source string) (all []function, err error) {
	files := token.NewFileSet()
	parsed, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	offset := func(p token.Pos) int { return files.Position(p).Offset }
	for _, decl := range parsed.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			open := offset(f.Body.Pos())
			all = append(all, function{strings.TrimSpace(source[offset(f.Type.Params.End()):open]), source[open:offset(f.Body.End())], open + 1})
		}
	}
	return all, nil
}
