package files

import (
	"context"
	"fmt"
	"path"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

type moving struct {
	From string `json:"from"`
	To   string `json:"to" jsonschema:"the whole new path"`
}

type deleting struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive,omitempty" jsonschema:"delete a folder with all that it holds"`
}

func moveTool() *tool.Tool {
	return tool.New(tool.Spec[moving]{
		Name: "move_file", Description: "Move or rename a file or folder within the workspace.", Ordered: true,
		Describe: func(c *tool.Call, in moving) (policy.Action, error) {
			action, err := describeEntry(c, "Move", in.From)
			action.Summary += " to " + in.To
			return action, err
		},
		Perform: func(_ context.Context, c *tool.Call, in moving) (tool.Result, error) {
			target, err := describeEntry(c, "", in.To)
			if err != nil {
				return tool.Result{}, err
			}
			from, to := c.Action.Place.Inside, target.Place.Inside
			if _, err := c.Draft.Lstat(to); err == nil {
				return tool.Result{}, fmt.Errorf("%s exists already; give the whole new path, or delete it first", to)
			}
			if _, err := c.Draft.Lstat(from); err != nil {
				return tool.Result{}, err
			}
			if err := c.Draft.MkdirAll(path.Dir(to)); err != nil {
				return tool.Result{}, err
			}
			return done(c.Draft.Rename(from, to), "Moved %s to %s.", from, to)
		},
	})
}

func deleteTool() *tool.Tool {
	return tool.New(tool.Spec[deleting]{
		Name: "delete_file", Description: "Delete (remove) a file or folder in the workspace.", Ordered: true,
		Describe: func(c *tool.Call, in deleting) (policy.Action, error) { return describeEntry(c, "Delete", in.Path) },
		Perform: func(_ context.Context, c *tool.Call, in deleting) (tool.Result, error) {
			remove, name := c.Draft.Remove, c.Action.Place.Inside
			if in.Recursive {
				remove = c.Draft.RemoveAll
			}
			return done(remove(name), "Deleted %s.", name)
		},
	})
}

// describeEntry is describe for a name in the workspace, and not for what it links to.
func describeEntry(c *tool.Call, verb, name string) (policy.Action, error) {
	place, err := c.Draft.LocateLink(asSandboxesSee(c, name))
	if err == nil && place.Inside == "" {
		err = fmt.Errorf("%s is outside the workspace, where nothing can be moved or deleted", name)
	}
	return policy.Action{Effect: api.Write, Place: place, Summary: verb + " " + spell(place)}, err
}
