// Package skills has the tool that loads one of the owner's skills.
package skills

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/skill"
	"github.com/factotum/factotum/appliance/tool"
)

type input struct {
	Name      string `json:"name" jsonschema:"its name, or a few words to look for one"`
	Arguments string `json:"arguments,omitempty"`
}

// Tool returns use_skill.
func Tool(store *skill.Store) *tool.Tool {
	return tool.New(tool.Spec[input]{
		Name: api.UseSkill, Ordered: true,
		Description: "Load the instructions of one of the owner's skills.",
		Describe: func(_ *tool.Call, in input) (policy.Action, error) {
			return policy.Action{Effect: api.Compute, Summary: fmt.Sprintf("Use the skill %.80q", in.Name), Place: policy.Place{Real: "the skills"}}, nil
		},
		Perform: func(_ context.Context, c *tool.Call, in input) (tool.Result, error) {
			if !slices.ContainsFunc(store.Active(), func(s api.Skill) bool { return s.Name == in.Name }) {
				return suggest(c, store.ForModel(), in.Name), nil
			}
			p, err := store.Load(in.Name)
			if err != nil {
				return tool.Result{}, err
			}
			if p.OwnersOnly() && c.Caller != api.ByOwner {
				return tool.Result{Text: "Only the owner can load that skill, by starting a message with /" + p.Name + "."}, nil
			}
			return load(c, p, in.Arguments)
		},
	})
}

// load labels the conversation if others wrote the skill, but gives its
// result no source, as the owner means the model to follow it.
func load(c *tool.Call, p skill.Package, arguments string) (tool.Result, error) {
	if !strings.HasPrefix(p.Source, api.Shipped) {
		c.Label("the skill " + p.Name)
	}
	result := tool.Result{Text: p.Instructions(arguments), Page: true, Skill: p.Name, Narrows: p.AllowedTools}
	if p.AllowedTools != nil {
		result.Text += "\n\n[Factotum: from now on this task can use only " + strings.Join(p.AllowedTools, ", ") + ".]"
	}
	if len(p.Content) == 1 {
		return result, nil
	}
	for name, data := range p.Content {
		name = path.Join(c.Draft.Scratch(), strings.TrimPrefix(p.Folder(), "/tmp"), name)
		if _, err := c.Draft.WriteFile(name, bytes.NewReader(data)); err != nil {
			return tool.Result{}, err
		}
		if bytes.HasPrefix(data, []byte("#!")) {
			if err := c.Draft.Chmod(name, 0o755); err != nil {
				return tool.Result{}, err
			}
		}
	}
	result.Text += "\n\n[Factotum: the skill's files are in " + p.Folder() + ".]"
	return result, nil
}

func suggest(c *tool.Call, active []api.Skill, query string) tool.Result {
	const most = 8
	score := func(s api.Skill) int { return tool.Match(query, s.Name, s.Description) }
	slices.SortStableFunc(active, func(a, b api.Skill) int { return score(b) - score(a) })
	lines := []string{"No skill has that name."}
	for _, s := range active[:min(len(active), most)] {
		if !strings.HasPrefix(s.Source, api.Shipped) {
			c.Label("the descriptions of skills")
		}
		lines = append(lines, "- "+s.Name+": "+s.Description)
	}
	return tool.Result{Text: strings.Join(lines, "\n")}
}
