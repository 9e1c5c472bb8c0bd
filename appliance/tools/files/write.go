package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/appliance/workspace/text"
)

type writing struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	Append  bool   `json:"append,omitempty" jsonschema:"add to the end instead of replacing"`
}

type editing struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"the exact text to replace"`
	New  string `json:"new"`
	All  bool   `json:"all,omitempty" jsonschema:"replace every occurrence"`
}

func writeTool() *tool.Tool {
	return tool.New(tool.Spec[writing]{
		Name: "write_file", Reach: tool.Core, Ordered: true,
		Description: "Create or replace a text file, and the folders that lead to it. The owner reviews all changes when the task ends.",
		Describe: func(c *tool.Call, in writing) (policy.Action, error) {
			if strings.HasSuffix(in.Path, "/") {
				return policy.Action{}, fmt.Errorf("%s names a folder; add a file name", in.Path)
			}
			return Describe(c, api.Write, "Write", in.Path)
		},
		Perform: func(_ context.Context, c *tool.Call, in writing) (tool.Result, error) {
			file := judged(c)
			if in.Append {
				return done(add(file, in.Content), "Added %d bytes to %s.", len(in.Content), file.Name())
			}
			size, err := file.Write(strings.NewReader(in.Content))
			return done(err, "Wrote %d bytes to %s.", size, file.Name())
		},
	})
}

// add appends text as the start of the file spells it, if there is a file.
func add(file workspace.Node, more string) error {
	const sample = 1 << 20
	var start []byte
	if f, err := file.Peek(); err == nil {
		defer f.Close()
		start, _ = io.ReadAll(io.LimitReader(f, sample))
	}
	content, form, _ := text.Decode(start)
	if len(start) == sample {
		content = content[:strings.LastIndexAny(content, " \n")+1] // not half a letter
	}
	if err := fits(file.Name(), content, more); err != nil {
		return err
	}
	return file.Append(form.Encode(more))
}

func editTool() *tool.Tool {
	return tool.New(tool.Spec[editing]{
		Name: "edit_file", Reach: tool.Core, Ordered: true,
		Description: "Replace one piece of a text file. The old text must occur exactly once, unless all is set.",
		Describe: func(c *tool.Call, in editing) (policy.Action, error) {
			action, err := Describe(c, api.Write, "Edit", in.Path)
			action.Reveals = true
			return action, err
		},
		Perform: edit,
	})
}

func edit(_ context.Context, c *tool.Call, in editing) (tool.Result, error) {
	if in.Old == "" {
		return tool.Result{}, errors.New("old is empty; write_file creates a file or adds to one")
	}
	file := judged(c)
	content, form, err := load(c, file.Name(), file.Open)
	if err != nil {
		return tool.Result{}, err
	}
	if err := fits(file.Name(), content, in.Old+in.New); err != nil {
		return tool.Result{}, err
	}
	// Models write bare line feeds, whatever the file has.
	if crlf := strings.Count(content, "\r\n"); crlf > 0 && (crlf == strings.Count(content, "\n") || !strings.Contains(content, in.Old)) {
		toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		in.Old, in.New = toCRLF.Replace(in.Old), toCRLF.Replace(in.New)
	}
	found := strings.Count(content, in.Old)
	switch limit := c.Config.Limits.FileReadMiB; {
	case found == 0:
		return tool.Result{}, fmt.Errorf("the old text is not in %s; read the file, and copy the text exactly", file.Name())
	case found > 1 && !in.All:
		return tool.Result{}, fmt.Errorf("the old text occurs %d times in %s; give more of what surrounds it, or set all", found, file.Name())
	case int64(len(content)+found*(len(in.New)-len(in.Old))) > limit.Bytes():
		return tool.Result{}, fmt.Errorf("%s would grow past %d MiB (Limits.FileReadMiB); work on it with code", file.Name(), limit)
	}
	_, err = file.Write(strings.NewReader(form.Mark + form.Encode(strings.ReplaceAll(content, in.Old, in.New))))
	return done(err, "Replaced %d in %s.", found, file.Name())
}

// done is the result of a change that either failed or can be told in a line.
func done(err error, format string, args ...any) (tool.Result, error) {
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Text: fmt.Sprintf(format, args...)}, nil
}
