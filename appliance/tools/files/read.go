package files

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/picture"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/appliance/workspace/text"
)

type reading struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"the first line to read, counted from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"the most lines to read"`
}

func readTool() *tool.Tool {
	return tool.New(tool.Spec[reading]{
		Name: "read_file", Reach: tool.Core,
		Description: "Read a text file or document, or look at an image. A relative path is in the workspace. A long file comes in parts; use code to work on all of it.",
		Describe: func(c *tool.Call, in reading) (policy.Action, error) {
			return Describe(c, api.Read, "Read", in.Path)
		},
		Perform: read,
	})
}

func read(ctx context.Context, c *tool.Call, in reading) (tool.Result, error) {
	file := judged(c)
	if picture.Named(file.Name()) && !c.FromCode {
		return look(ctx, c, file)
	}
	if isDocument(file) {
		result, err := ReadDocument(ctx, c, api.DocumentQuery{})
		result.Tools = []string{"read_document"}
		if err == nil && (in.Offset > 1 || in.Limit > 0) {
			result.Text = "[offset and limit do not apply to a document; read_document takes pages or rows]\n" + result.Text
		}
		return result, err
	}
	content, _, err := load(c, file.Name(), file.Open)
	if err != nil {
		return tool.Result{}, err
	}
	if !c.FromCode || in.Offset > 0 || in.Limit > 0 {
		content = text.WithLineFeeds(content)
	}
	first, total := max(in.Offset, 1), countLines(content)
	if first > max(total, 1) {
		return tool.Result{}, fmt.Errorf("%s has only %d lines", file.Name(), total)
	}
	part := content[len(firstLines(content, first-1)):]
	if in.Limit > 0 {
		part = firstLines(part, in.Limit)
	}
	result := tool.Result{Text: part, Source: source(c, "file "+file.Name())}
	garbled := fits(file.Name(), part, part)
	if c.FromCode {
		return result, garbled
	}
	const noteRoom = 300
	result.Text = linesWithin(part, c.Config.Limits.ResultCharacters-noteRoom)
	if last := first - 1 + countLines(result.Text); last < total {
		result.Text += fmt.Sprintf("[lines %d to %d of %d; go on with offset %d]", first, last, total, last+1)
	}
	if garbled != nil {
		result.Text += "[" + garbled.Error() + "]"
	}
	return result, nil
}

func look(ctx context.Context, c *tool.Call, file workspace.Node) (tool.Result, error) {
	f, err := file.Open()
	if err != nil {
		return tool.Result{}, err
	}
	defer f.Close()
	id, err := c.Picture(ctx, f)
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Text: "The image follows.", Picture: id, Source: "file " + file.Name()}, nil
}

func countLines(text string) (n int) {
	for range strings.Lines(text) {
		n++
	}
	return n
}

func firstLines(text string, n int) string {
	end := 0
	for line := range strings.Lines(text) {
		if n--; n < 0 {
			break
		}
		end += len(line)
	}
	return text[:end]
}

// linesWithin returns the whole lines that fit in so many characters, and at least one.
func linesWithin(text string, room int) string {
	end := 0
	for line := range strings.Lines(text) {
		if room -= utf8.RuneCountInString(line); room < 0 && end > 0 {
			break
		}
		end += len(line)
	}
	return text[:end]
}
