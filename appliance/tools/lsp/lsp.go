// Package lsp has the tool that asks a language server, running in the task's container.
package lsp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/tools/files"
	"github.com/factotum/factotum/appliance/workspace/text"
	"github.com/factotum/factotum/sandbox"
)

const mostPlaces = 200

// languages are the protocol's names for the extensions that differ from them.
var languages = map[string]string{
	"py": "python", "js": "javascript", "mjs": "javascript", "jsx": "javascriptreact", "ts": "typescript", "tsx": "typescriptreact", "rs": "rust", "h": "c",
}

type question struct {
	Ask    string `json:"ask" jsonschema:"definition, references or diagnostics"`
	Path   string `json:"path" jsonschema:"a source file in the workspace"`
	Symbol string `json:"symbol,omitempty" jsonschema:"the name to look up"`
	Line   int    `json:"line,omitempty" jsonschema:"the line that it is on, from 1; by default its first"`
}

// Tool returns language_server. Container gives it a task's container.
func Tool(container func(context.Context, *tool.Call) (sandbox.Sandbox, error)) *tool.Tool {
	return tool.New(tool.Spec[question]{
		Name:        "language_server",
		Description: "Find a symbol's definition or references in source code, or a file's errors and warnings (diagnostics), with a language server (LSP).",
		Describe: func(c *tool.Call, in question) (policy.Action, error) {
			if !slices.Contains([]string{"definition", "references", "diagnostics"}, in.Ask) {
				return policy.Action{}, fmt.Errorf("ask must be definition, references or diagnostics, not %q", in.Ask)
			}
			place, err := c.Draft.Locate(in.Path)
			if err == nil && place.Inside == "" {
				err = fmt.Errorf("%s is outside the workspace", in.Path)
			}
			return policy.Action{Effect: api.Read, Place: place, Summary: "Find " + in.Ask + " in " + place.Inside}, err
		},
		Perform: func(ctx context.Context, c *tool.Call, in question) (tool.Result, error) {
			extension := strings.ToLower(strings.TrimPrefix(path.Ext(c.Action.Place.Inside), "."))
			command := c.Config.Tools.Lsp.Command(extension)
			if command == "" {
				return tool.Result{}, fmt.Errorf("Tools.Lsp.Servers names no server for .%s files", extension)
			}
			sb, err := container(ctx, c)
			if err != nil {
				return tool.Result{}, err
			}
			ctx, cancel := context.WithTimeout(ctx, c.Config.Limits.CommandSeconds.Duration())
			defer cancel()
			all := tool.Keep(c.Turn, func(turn context.Context) *sessions { return &sessions{turn: turn, all: map[string]*session{}} })
			all.Lock()
			defer all.Unlock()
			s, err := all.get(ctx, c, sb, command)
			if err != nil {
				return tool.Result{}, err
			}
			lines, err := answer(ctx, c, s, in, cmp.Or(languages[extension], extension))
			return tool.Result{Text: cmp.Or(strings.Join(lines, "\n"), "The server found none."), Source: "the language server"}, err
		},
	})
}

func answer(ctx context.Context, c *tool.Call, s *session, in question, language string) (lines []string, err error) {
	name := c.Action.Place.Inside
	source, err := read(c, name)
	if err != nil {
		return nil, err
	}
	done, err := s.open(ctx, name, language, source)
	if err != nil {
		return nil, err
	}
	defer done()
	if in.Ask == "diagnostics" {
		found, err := s.diagnose(ctx, name)
		for _, d := range found {
			severity := cmp.Or(map[int]string{2: "warning", 3: "note", 4: "hint"}[d.Severity], "error")
			lines = append(lines, fmt.Sprintf("%s:%d: %s: %s", name, d.Range.Start.Line+1, severity, d.Message))
		}
		return lines, err
	}
	at, err := find(source, in.Symbol, in.Line)
	if err != nil {
		return nil, err
	}
	places, err := s.locate(ctx, in.Ask, name, at)
	return quote(c, places), err
}

// quote shows each place with its line, if the workspace has that.
func quote(c *tool.Call, places []place) (lines []string) {
	var name string
	var content []string
	for _, p := range places[:min(len(places), mostPlaces)] {
		if p.name != name {
			source, _ := read(c, p.name)
			name, content = p.name, strings.Split(string(c.Scrub([]byte(source))), "\n")
		}
		line := fmt.Sprintf("%s:%d", p.name, p.Line+1)
		if p.Line >= 0 && p.Line < len(content) && content[p.Line] != "" {
			line += fmt.Sprintf(": %.200s", strings.TrimSpace(content[p.Line]))
		}
		lines = append(lines, line)
	}
	if extra := len(places) - mostPlaces; extra > 0 {
		lines = append(lines, fmt.Sprintf("[and %d more]", extra))
	}
	return lines
}

func read(c *tool.Call, name string) (string, error) {
	data, err := files.ReadAll(c, name, func() (*os.File, error) { return c.Draft.OpenFile(name, os.O_RDONLY, 0) })
	source, _, _ := text.Decode(data)
	return source, err
}
