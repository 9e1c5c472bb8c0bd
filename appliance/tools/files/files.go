// Package files has the tools that read and change files, in the task's draft.
package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/appliance/workspace/text"
)

// Tools returns the file tools.
func Tools() []*tool.Tool {
	return []*tool.Tool{readTool(), writeTool(), editTool(), listTool(), searchTool(), moveTool(), deleteTool()}
}

// describe returns the action of a verb on a path.
func describe(c *tool.Call, effect api.Effect, verb, name string) (policy.Action, error) {
	// What a script wrote to its /tmp lies in the scratch.
	if rest, ok := strings.CutPrefix(path.Clean(name), "/tmp/"); ok {
		if _, err := c.Draft.Lstat(path.Join(c.Draft.Scratch(), rest)); err == nil {
			name = path.Join(c.Draft.Scratch(), rest)
		}
	}
	place, err := c.Draft.Locate(name)
	return policy.Action{Effect: effect, Place: place, Summary: verb + " " + spell(place)}, err
}

func spell(p policy.Place) string {
	switch p.Inside {
	case "":
		return p.Real
	case ".":
		return "the workspace"
	}
	return p.Inside
}

// judged returns the file or folder that policy passed.
func judged(c *tool.Call) workspace.Node { return c.Draft.At(c.Action.Place) }

var errBinary = errors.New("is not a text file; work on it with code")

// load reads a whole text file.
func load(c *tool.Call, name string, open func() (*os.File, error)) (string, text.Form, error) {
	f, err := open()
	if err != nil {
		return "", text.Form{}, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", text.Form{}, err
	}
	limit := c.Config.Limits.FileReadMiB
	if info.Size() > limit.Bytes() {
		return "", text.Form{}, fmt.Errorf("%s is larger than %d MiB (Limits.FileReadMiB); work on it with code", name, limit)
	}
	data, err := io.ReadAll(io.LimitReader(f, limit.Bytes()))
	if err != nil {
		return "", text.Form{}, err
	}
	content, form, ok := text.Decode(data)
	if !ok {
		return "", form, fmt.Errorf("%s %w", name, errBinary)
	}
	return content, form, nil
}
