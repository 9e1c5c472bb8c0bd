// Package files has the tools that read and change files, in the task's draft.
package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/appliance/workspace/text"
)

// Tools returns the file tools.
func Tools() []*tool.Tool {
	return []*tool.Tool{readTool(), writeTool(), editTool(), listTool(), searchTool(), moveTool(), deleteTool(), missionTool()}
}

// Describe returns the action of a verb on a path. Tools of every family name a path by it.
func Describe(c *tool.Call, effect api.Effect, verb, name string) (policy.Action, error) {
	place, err := c.Draft.Locate(asPromptsSay(c, asSandboxesSee(c, name)))
	if err := checkAgentFile(c, place); err != nil {
		return policy.Action{Summary: verb + " " + name}, err
	}
	return policy.Action{Effect: effect, Place: place, Summary: verb + " " + spell(place)}, err
}

// asSandboxesSee takes /tmp for the task's scratch, except for what only the
// machine's own /tmp has.
func asSandboxesSee(c *tool.Call, name string) string {
	rest, ok := strings.CutPrefix(path.Clean(name)+"/", "/tmp/")
	if !ok {
		return name
	}
	if first, _, _ := strings.Cut(rest, "/"); first != "" {
		_, errOwn := c.Draft.Lstat(path.Join(c.Draft.Scratch(), first))
		if _, errHost := os.Lstat("/tmp/" + first); errOwn != nil && errHost == nil {
			return name
		}
	}
	return path.Join(c.Draft.Scratch(), rest)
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

var (
	errBinary   = errors.New("is not a text file; work on it with code")
	errEncoding = errors.New("is not UTF-8, and may be Windows-1252; work on it with code, and name its encoding")
)

// fits fails if text has letters that a file spells in some unknown way.
func fits(name, content, text string) error {
	if !utf8.ValidString(content) && strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return fmt.Errorf("%s %w", name, errEncoding)
	}
	return nil
}

// ReadAll reads a whole file, unless it is over Limits.FileReadMiB.
func ReadAll(c *tool.Call, name string, open func() (*os.File, error)) ([]byte, error) {
	f, err := open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	limit := c.Config.Limits.FileReadMiB
	if info.Size() > limit.Bytes() {
		return nil, fmt.Errorf("%s is larger than %d MiB (Limits.FileReadMiB); work on it with code", name, limit)
	}
	return io.ReadAll(io.LimitReader(f, limit.Bytes()))
}

// load reads a whole text file.
func load(c *tool.Call, name string, open func() (*os.File, error)) (string, text.Form, error) {
	data, err := ReadAll(c, name, open)
	if err != nil {
		return "", text.Form{}, err
	}
	content, form, ok := text.Decode(data)
	if !ok {
		return "", form, fmt.Errorf("%s %w", name, errBinary)
	}
	return content, form, nil
}
