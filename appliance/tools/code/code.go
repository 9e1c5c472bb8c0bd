// Package code has the tools that run programs in a sandbox.
package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

const (
	pythonDescription = "Run a Python 3.12 script in a sandbox and get what it prints. " +
		"It has the standard library only (csv, json, sqlite3, zoneinfo, asyncio, zipfile...): no pip, pandas, subprocess, threads or sockets. " +
		"The working directory is /workspace, and /tmp is the task's scratch; only files last between runs. " +
		"Call any other tool as tools.NAME(arg=value). urllib.request works, with the same checks as web_fetch."
	javascriptDescription = "Run a JavaScript script in a sandbox and get what it prints. " +
		"It has console, timers, top-level await, URL, Buffer, path and whole-file fs: no npm packages, streams, Intl or child processes. " +
		"The working directory is /workspace, and /tmp is the task's scratch; only files last between runs. " +
		"Call any other tool as await tools.NAME({arg: value}). fetch works, with the same checks as web_fetch."
	wasmDescription = "Run a WebAssembly (WASI preview 1) program from the workspace or /tmp in a sandbox, and get what it prints. " +
		"It sees /workspace and /tmp, and has no network."
)

type script struct {
	Code string   `json:"code"`
	Name string   `json:"name,omitempty" jsonschema:"a file name for tracebacks"`
	Args []string `json:"args,omitempty" jsonschema:"command-line arguments"`
}

type module struct {
	Path string   `json:"path" jsonschema:"the .wasm file"`
	Args []string `json:"args,omitempty" jsonschema:"command-line arguments"`
}

// Tools returns run_python, run_javascript and run_wasm.
func Tools(sb sandbox.Sandbox) []*tool.Tool {
	return []*tool.Tool{
		scriptTool(sb, sandbox.Python, "Python", "main.py", pythonDescription),
		scriptTool(sb, sandbox.JavaScript, "JavaScript", "main.js", javascriptDescription),
		tool.New(tool.Spec[module]{
			Name: "run_wasm", Description: wasmDescription, Reach: tool.Findable,
			Describe: func(c *tool.Call, in module) (policy.Action, error) { return describe(c, "Run "+oneLine(in.Path)) },
			Perform: func(ctx context.Context, c *tool.Call, in module) (tool.Result, error) {
				program, err := readModule(c, in.Path)
				if err != nil {
					return tool.Result{}, err
				}
				return run(ctx, sb, c, sandbox.Job{Language: sandbox.WASI, Program: program, Name: path.Base(in.Path), Args: in.Args})
			},
		}),
	}
}

func scriptTool(sb sandbox.Sandbox, language sandbox.Language, title, defaultName, description string) *tool.Tool {
	return tool.New(tool.Spec[script]{
		Name: "run_" + string(language), Description: description, Reach: tool.Core,
		Describe: func(c *tool.Call, in script) (policy.Action, error) {
			return describe(c, fmt.Sprintf("Run %s: %s", title, oneLine(cmp.Or(in.Name, in.Code))))
		},
		Perform: func(ctx context.Context, c *tool.Call, in script) (tool.Result, error) {
			return run(ctx, sb, c, sandbox.Job{
				Language: language, Program: []byte(in.Code), Name: cmp.Or(in.Name, defaultName), Args: in.Args,
			})
		},
	})
}

// describe refuses a run within a run, which would have limits of its own and
// so escape those of the first.
func describe(c *tool.Call, summary string) (policy.Action, error) {
	if c.FromCode {
		return policy.Action{}, errors.New("a running program cannot start another: do the work in this one")
	}
	return policy.Action{Effect: api.Compute, Summary: summary}, nil
}

func oneLine(text string) string {
	const most = 80
	line := strings.Join(strings.Fields(text[:min(len(text), 8*most)]), " ")
	if runes := []rune(line); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return line
}

// readModule takes a path as a program would see it.
func readModule(c *tool.Call, given string) ([]byte, error) {
	name := path.Clean(given)
	if rest, ok := strings.CutPrefix(name, "/workspace/"); ok {
		name = rest
	} else if rest, ok := strings.CutPrefix(name, "/tmp/"); ok {
		name = path.Join(c.Draft.Scratch(), rest)
	}
	if path.IsAbs(name) || strings.HasPrefix(name, "../") {
		return nil, fmt.Errorf("%s is outside the workspace and /tmp", given)
	}
	f, err := labelled{c.Draft, c}.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// One byte too many is enough for the sandbox to refuse it.
	return io.ReadAll(io.LimitReader(f, sandbox.MaxProgram+1))
}
