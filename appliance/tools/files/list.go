package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
)

// The most entries in a listing, for the model and for code.
const (
	mostListed        = 1_000
	mostListedForCode = 100_000
)

type listing struct {
	Path      string `json:"path,omitempty" jsonschema:"a folder; by default the workspace"`
	Recursive bool   `json:"recursive,omitempty"`
	Pattern   string `json:"pattern,omitempty" jsonschema:"only names that match, such as *.csv"`
}

type item struct {
	Path     string    `json:"path"`
	Type     string    `json:"type"` // file, folder or link
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

func (i item) String() string {
	switch i.Type {
	case "folder":
		return i.Path + "/"
	case "link":
		return i.Path + " (link)"
	}
	return fmt.Sprintf("%s (%d bytes)", i.Path, i.Size)
}

func listTool() *tool.Tool {
	return tool.New(tool.Spec[listing]{
		Name: "list_files", Reach: tool.Core,
		Description: "List a folder. Code gets [{path, type, size, modified}].",
		Describe: func(c *tool.Call, in listing) (policy.Action, error) {
			if _, err := path.Match(in.Pattern, ""); err != nil {
				return policy.Action{}, fmt.Errorf("pattern %q: %w", in.Pattern, err)
			}
			return Describe(c, api.Read, "List", in.Path)
		},
		Perform: list,
	})
}

func list(ctx context.Context, c *tool.Call, in listing) (tool.Result, error) {
	most, pattern := mostListed, strings.ToLower(cmp.Or(in.Pattern, "*"))
	if c.FromCode {
		most = mostListedForCode
	}
	items := []item{}
	var shown strings.Builder
	missed, err := walk(ctx, c, in.Recursive, func(n workspace.Node, e fs.DirEntry) bool {
		if matches, _ := path.Match(pattern, strings.ToLower(e.Name())); matches {
			items = append(items, itemOf(n, e))
		}
		return len(items) <= most
	})
	if err != nil {
		return tool.Result{}, err
	}
	if len(items) > most {
		items, missed = items[:most], append(missed, fmt.Sprintf("the entries after the first %d; narrow it by path or pattern", most))
		if c.FromCode {
			return tool.Result{}, fmt.Errorf("there are more than %d entries; narrow it by path or pattern", most)
		}
	}
	for _, i := range items {
		fmt.Fprintln(&shown, i)
	}
	source := "the workspace's file names"
	if c.Action.Place.Inside == "" {
		source = "the file names in " + c.Action.Place.Real
	}
	return found(shown.String(), "There is nothing to list.", missed, items, source), nil
}

func itemOf(n workspace.Node, e fs.DirEntry) item {
	i := item{Path: n.Name(), Type: "file"}
	if info, err := e.Info(); err == nil {
		i.Size, i.Modified = info.Size(), info.ModTime()
	}
	switch {
	case e.IsDir():
		i.Type, i.Size = "folder", 0
	case e.Type()&fs.ModeSymlink != 0:
		i.Type = "link"
	}
	return i
}
