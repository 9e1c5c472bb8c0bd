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
	commands "github.com/factotum/factotum/appliance/command"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox"
)

const (
	pythonDescription = "Run a Python script in a sandbox and get what it prints. " +
		"The working directory is /workspace, and /tmp is the task's scratch; only files last between runs. " +
		"Call any other tool as tools.NAME(arg=value). urllib.request works, with the same checks as web_fetch. " +
		"It starts at once, with the standard library, but computes slowly."
	nativeDescription     = " With native set, or if it imports a package, it runs at full speed in the container of run_shell."
	javascriptDescription = "Run a JavaScript script in a sandbox and get what it prints. " +
		"It has console, timers, top-level await, URL, Buffer, path and whole-file fs: no npm packages, streams, Intl or child processes. " +
		"The working directory is /workspace, and /tmp is the task's scratch; only files last between runs. " +
		"Call any other tool as await tools.NAME({arg: value}). fetch works, with the same checks as web_fetch."
	wasmDescription = "Run a WebAssembly (WASI preview 1) program from the workspace or /tmp in a sandbox, and get what it prints. " +
		"It sees /workspace and /tmp, and has no network."
)

// Sandboxes are the places in which code runs.
type Sandboxes struct {
	Wasm sandbox.Sandbox
	// Container returns the container of a call's task.
	Container func(context.Context, *tool.Call) (sandbox.Sandbox, error)
	// Host returns the machine itself, for a call that policy has let out.
	Host func(*tool.Call) sandbox.Sandbox
	// Offer tells the model what containers have here, or why there are none.
	Offer string
	// Native says that there are containers.
	Native bool
}

type script struct {
	Code string   `json:"code"`
	Name string   `json:"name,omitempty" jsonschema:"a file name for tracebacks"`
	Args []string `json:"args,omitempty" jsonschema:"command-line arguments"`
}

func (in script) job(language sandbox.Language, defaultName string) sandbox.Job {
	return sandbox.Job{Language: language, Program: []byte(in.Code), Name: cmp.Or(in.Name, defaultName), Args: in.Args}
}

type python struct {
	script
	Native bool `json:"native,omitempty" jsonschema:"for heavy computation"`
}

type module struct {
	Path string   `json:"path" jsonschema:"the .wasm file"`
	Args []string `json:"args,omitempty" jsonschema:"command-line arguments"`
}

// Tools returns the tools that run code, and those that handle what they leave running.
func Tools(s Sandboxes) []*tool.Tool {
	return append([]*tool.Tool{s.pythonTool(), s.javascriptTool(), s.shellTool(), s.wasmTool(), s.hostTool()}, backgroundTools()...)
}

func (s Sandboxes) pythonTool() *tool.Tool {
	description := pythonDescription
	if s.Native {
		description += nativeDescription
	}
	return tool.New(tool.Spec[python]{
		Name: "run_python", Description: description, Reach: tool.Core,
		Describe: func(c *tool.Call, in python) (policy.Action, error) {
			action, err := describe(c, "Run Python: "+oneLine(cmp.Or(in.Name, in.Code)))
			switch shell := c.Config.Enables("run_shell"); {
			case err != nil:
			case in.Native && !shell:
				err = errors.New("native Python can run commands, and EnabledTools does not list run_shell")
			case in.Native || s.Native && shell && needsContainer(c, in.Code):
				action = running(action.Summary, commands.Native(in.Code))
			}
			return action, err
		},
		Perform: func(ctx context.Context, c *tool.Call, in python) (tool.Result, error) {
			if c.Action.Script != nil { // it was judged as a native program
				return s.runContained(ctx, c, in.job(sandbox.Python, "main.py"))
			}
			return s.runWasm(ctx, c, in.job(sandbox.Python, "main.py"))
		},
	})
}

func (s Sandboxes) javascriptTool() *tool.Tool {
	return tool.New(tool.Spec[script]{
		Name: "run_javascript", Description: javascriptDescription, Reach: tool.Core,
		Describe: func(c *tool.Call, in script) (policy.Action, error) {
			return describe(c, "Run JavaScript: "+oneLine(cmp.Or(in.Name, in.Code)))
		},
		Perform: func(ctx context.Context, c *tool.Call, in script) (tool.Result, error) {
			return s.runWasm(ctx, c, in.job(sandbox.JavaScript, "main.js"))
		},
	})
}

func (s Sandboxes) wasmTool() *tool.Tool {
	return tool.New(tool.Spec[module]{
		Name: "run_wasm", Description: wasmDescription, Reach: tool.Findable,
		Describe: func(c *tool.Call, in module) (policy.Action, error) { return describe(c, "Run "+oneLine(in.Path)) },
		Perform: func(ctx context.Context, c *tool.Call, in module) (tool.Result, error) {
			program, err := readModule(c, in.Path)
			if err != nil {
				return tool.Result{}, err
			}
			return s.runWasm(ctx, c, sandbox.Job{Language: sandbox.WASI, Program: program, Name: path.Base(in.Path), Args: in.Args})
		},
	})
}

func (s Sandboxes) runWasm(ctx context.Context, c *tool.Call, job sandbox.Job) (tool.Result, error) {
	limits := c.Config.Limits
	job.Files, job.Scratch, job.Call = labelled{c.Draft, c}, c.Draft.Scratch(), c.Invoke
	job.Limits = sandbox.Limits{
		Time: limits.RunSeconds.Duration(), Memory: limits.RunMemoryMiB.Bytes(),
		Output: limits.RunOutputMiB.Bytes(), Disk: c.Draft.Room(),
	}
	return run(ctx, s.Wasm, c, job)
}

// describe refuses a run within a run, which would have limits of its own and
// so escape those of the first.
func describe(c *tool.Call, summary string) (policy.Action, error) {
	if c.FromCode {
		return policy.Action{}, errors.New("a running program cannot start another: do the work in this one")
	}
	return policy.Action{Effect: api.Compute, Summary: summary}, nil
}

// oneLine looks only at the start of a program, which may be very long.
func oneLine(text string) string { return tool.Excerpt(strings.TrimSpace(text[:min(len(text), 640)])) }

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
