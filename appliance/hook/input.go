package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/factotum/factotum/appliance/policy"
)

// Input is what a hook is told.
type Input struct {
	Event   Event  `json:"hook_event_name"`
	Session string `json:"session_id"`
	Task    string `json:"task_id"`
	Dir     string `json:"cwd"`

	Tool     string    `json:"tool_name,omitempty"`
	Caller   string    `json:"caller,omitempty"`
	Reasons  []string  `json:"reasons,omitempty"` // why the owner is to be asked
	Response *Response `json:"tool_response,omitempty"`
	Answer   string    `json:"last_assistant_message,omitempty"`

	// Args and Action are the call's, and make up tool_input.
	Args   string        `json:"-"`
	Action policy.Action `json:"-"`
}

// Response is what came of a call.
type Response struct {
	Text     string `json:"text"`
	Error    string `json:"error,omitempty"`
	ExitCode *int   `json:"exit_code,omitempty"`
}

// argumentAliases are the names under which DotCraft's hooks look for a tool's arguments.
var argumentAliases = map[string]map[string]string{
	"edit_file":    {"old_string": "old", "new_string": "new"},
	"type_process": {"command": "text"},
}

// Encode returns the JSON for a hook's standard input. Text is spelled one way,
// whatever escapes the caller chose.
func (in Input) Encode() ([]byte, error) {
	in.Dir = "/workspace"
	fields, err := in.toolInput()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(struct {
		Input
		ToolInput map[string]any `json:"tool_input,omitzero"`
	}{in, fields})
	return text.Bytes(), err
}

func (in Input) toolInput() (map[string]any, error) {
	if in.Tool == "" {
		return nil, nil
	}
	args, fields := []byte(cmp.Or(strings.TrimSpace(in.Args), "{}")), map[string]any{}
	if repeatsKey(args) {
		return nil, errors.New("an argument is given twice, so a hook could be shown another than the tool uses")
	}
	if err := json.Unmarshal(args, &fields); err != nil || fields == nil {
		return map[string]any{}, err
	}
	for alias, name := range argumentAliases[in.Tool] {
		fields[alias] = fields[name]
	}
	if place := in.Action.Place; place.Named != "" {
		fields["file_path"] = cmp.Or(place.Inside, place.Real)
	}
	if in.Tool == Review {
		var paths []string
		for _, change := range in.Action.Changes {
			paths = append(paths, change.Path)
		}
		fields["paths"] = paths
	}
	return fields, nil
}

func repeatsKey(args []byte) bool {
	root, _ := hujson.Parse(args) // the tool has accepted it
	for node := range root.All() {
		object, ok := node.Value.(*hujson.Object)
		if !ok {
			continue
		}
		seen := map[string]bool{}
		for _, member := range object.Members {
			seen[member.Name.Value.(hujson.Literal).String()] = true
		}
		if len(seen) < len(object.Members) {
			return true
		}
	}
	return false
}
