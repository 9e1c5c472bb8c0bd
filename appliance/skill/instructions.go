package skill

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/factotum/factotum/internal/lazy"
)

var word = lazy.Regexp(`"[^"]*"|\S+`)

var placeholder = lazy.Regexp(`\$ARGUMENTS\[\d+\]|\$ARGUMENTS\b|\$\d+\b|\{baseDir\}|\$\{CLAUDE_SKILL_DIR\}`)

// Folder is where a task's sandboxes have the skill's files.
func (p Package) Folder() string { return "/tmp/skills/" + p.Name }

// Instructions returns the manual's text, with $ARGUMENTS filled in, and $0 as
// the first of them. A number past the last is left alone, as it may be a
// price. So is one in code, where it may be the shell's or awk's: a note says
// what it would stand for.
func (p Package) Instructions(arguments string) string {
	_, body := p.manual()
	words, code := word().FindAllString(arguments, -1), codeIn(body)
	var filled strings.Builder
	var left []string
	done := 0
	for _, at := range placeholder().FindAllStringIndex(body, -1) {
		mark := body[at[0]:at[1]]
		value := mark
		switch n, err := strconv.Atoi(strings.Trim(mark, "$ARGUMENTS[]")); {
		case strings.HasSuffix(mark, "}"):
			value = p.Folder()
		case mark == "$ARGUMENTS":
			value = arguments
		case err != nil || n >= len(words):
		case strings.HasSuffix(mark, "]") || !code[at[0]] || strings.HasSuffix(body[:at[0]], "`") && strings.HasPrefix(body[at[1]:], "`"):
			value = strings.Trim(words[n], `"`)
		default:
			left = append(left, fmt.Sprintf("%s is %q", mark, strings.Trim(words[n], `"`)))
		}
		filled.WriteString(body[done:at[0]] + value)
		done = at[1]
	}
	filled.WriteString(body[done:])
	if slices.Sort(left); left != nil {
		fmt.Fprintf(&filled, "\n\n[Factotum: code is as it was written. Where it means the skill's arguments, %s.]", strings.Join(slices.Compact(left), " and "))
	}
	return filled.String()
}

// codeIn says of each byte of Markdown whether it is code.
func codeIn(markdown string) []bool {
	code := make([]bool, len(markdown))
	mark := func(s text.Segment) {
		for i := s.Start; i < s.Stop; i++ {
			code[i] = true
		}
	}
	// The walk fails only if this function does.
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(markdown))), func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for i := range n.Lines().Len() {
				mark(n.Lines().At(i))
			}
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				mark(n.Segment)
			}
		}
		return ast.WalkContinue, nil
	})
	return code
}
