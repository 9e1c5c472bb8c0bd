package skill

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/home"
	"github.com/factotum/factotum/appliance/workspace/text"
	"github.com/factotum/factotum/internal/lazy"
)

// split parts a manual's front matter, if it has any, from its instructions.
func split(manual string) (front, body string) {
	lines := strings.SplitAfter(strings.TrimSpace(home.LineFeeds(manual)), "\n")
	isFence := func(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }
	end := slices.IndexFunc(lines[1:], isFence) + 1
	if !isFence(lines[0]) || end == 0 {
		return "", strings.Join(lines, "")
	}
	// The fence stays, so that errors name the file's own lines.
	return strings.Join(lines[:end], ""), strings.TrimSpace(strings.Join(lines[end+1:], ""))
}

// plainValue finds the values of the keys that hold prose. People write colons
// and brackets in them unquoted, which YAML takes for structure.
var plainValue = lazy.Regexp(`(?im)^(description|argument-hint):[ \t]+([^"'|>\s])`)

// frontKeys reads front matter, however its keys are spelt.
func frontKeys(front string) (map[string]string, error) {
	front = strings.ReplaceAll(front, "\u00a0", " ") // as copied from a page
	var given map[string]any
	if err := yaml.Unmarshal([]byte(plainValue().ReplaceAllString(front, "$1: >-\n $2")), &given); err != nil {
		return nil, fmt.Errorf("its front matter cannot be read: %w", cmp.Or(yaml.Unmarshal([]byte(front), &given), err))
	}
	keys := map[string]string{}
	for key, value := range given {
		if value != nil {
			keys[strings.ReplaceAll(strings.ToLower(key), "_", "-")] = strings.Join(strings.Fields(fmt.Sprint(value)), " ")
		}
	}
	return keys, nil
}

func describe(manual, folder string) (api.Skill, error) {
	front, body := split(manual)
	keys, err := frontKeys(front)
	if err != nil {
		return api.Skill{}, err
	}
	s := api.Skill{
		Name: slug(cmp.Or(keys["name"], folder)), Description: fmt.Sprintf("%.1024s", keys["description"]), ArgumentHint: keys["argument-hint"],
		Invocable: !slices.Contains([]string{"false", "no"}, strings.ToLower(keys["user-invocable"])), AllowedTools: allowed(keys["allowed-tools"]),
	}
	switch {
	case s.Name == "" || len(s.Name) > 64:
		return s, errors.New("a name has 1 to 64 letters, digits and hyphens")
	case body == "":
		return s, errors.New("it has no instructions")
	}
	return s, nil
}

func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}

// toolName finds a tool in a list, and any pattern after it, as in Bash(git:*).
var toolName = lazy.Regexp(`([\w.-]+\*?)(?:\([^)]*\))?`)

// allowed turns a list of tools into our names. Those of other agents stay as they are, and allow nothing.
func allowed(list string) (tools []string) {
	for _, match := range toolName().FindAllStringSubmatch(list, -1) {
		if name := config.ToolNamed(match[1]); !slices.Contains(tools, name) {
			tools = append(tools, name)
		}
	}
	return tools
}

func (p Package) manual() (front, body string) {
	manual, _, _ := text.Decode(p.Content[Manual])
	return split(manual)
}

// OwnersOnly reports whether the skill is loaded only when the owner invokes it.
func (p Package) OwnersOnly() bool {
	front, _ := p.manual()
	keys, _ := frontKeys(front) // they were read when it was added
	return slices.Contains([]string{"true", "yes"}, strings.ToLower(keys["disable-model-invocation"]))
}
