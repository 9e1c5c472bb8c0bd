package files

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/home"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/schedule/proactive"
	"github.com/factotum/factotum/appliance/tool"
)

// asPromptsSay takes /agent/NAME for one of the agent's files.
func asPromptsSay(c *tool.Call, name string) string {
	rules := c.Config.Rules
	if rest, ok := strings.CutPrefix(path.Clean(name), "/agent/"); ok {
		if known := rules.AgentFile(path.Join(rules.AgentFiles, rest)); known != "" {
			_, below, _ := strings.Cut(rest, "/")
			return path.Join(rules.AgentFiles, known, below)
		}
	}
	return name
}

// checkAgentFile refuses one of the agent's files that others could have written.
func checkAgentFile(c *tool.Call, p policy.Place) error {
	rules := c.Config.Rules
	for _, file := range []string{p.Named, p.Real} {
		if name := rules.AgentFile(file); name != "" && name != api.ArchiveFolder {
			return home.Folder(rules.AgentFiles).Check(name)
		}
	}
	return nil
}

// source labels what a call read, unless the owner wrote or approved all of it.
func source(c *tool.Call, label string) string {
	name := c.Config.Rules.AgentFile(c.Action.Place.Real)
	if name == api.ProactiveFile {
		if text, err := home.Folder(c.Config.Rules.AgentFiles).Read(name); err != nil || proactive.Parse(text).Unreviewed() {
			return label
		}
	}
	if name == api.MissionTemplate || slices.Contains(api.OwnerFiles, name) {
		return ""
	}
	return label
}

type mission struct {
	Name string `json:"name" jsonschema:"short, such as kitchen-renovation"`
}

func missionTool() *tool.Tool {
	return tool.New(tool.Spec[mission]{
		Name: "start_mission", Ordered: true,
		Description: "Start a mission, for work that spans several tasks: make missions/NAME/INDEX.md from the template.",
		Describe: func(c *tool.Call, in mission) (policy.Action, error) {
			if !home.IsMissionName(in.Name) {
				return policy.Action{}, errors.New("a mission's name is up to 48 letters, digits, hyphens and underscores")
			}
			return Describe(c, api.Write, "Start", home.MissionIndex(in.Name))
		},
		Perform: func(_ context.Context, c *tool.Call, _ mission) (tool.Result, error) {
			index := judged(c)
			if _, err := index.Stat(); err == nil {
				return tool.Result{Text: fmt.Sprintf("That mission exists. Read %s, and go on from there.", index.Name())}, nil
			}
			template, err := home.Folder(c.Config.Rules.AgentFiles).Read(api.MissionTemplate)
			if err == nil {
				_, err = index.Write(strings.NewReader(template))
			}
			return done(err, "Made %s. Fill it in:\n\n%s", index.Name(), template)
		},
	})
}
