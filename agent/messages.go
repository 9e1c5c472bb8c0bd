package agent

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/openai/openai-go/v3"

	"github.com/factotum/factotum/appliance/api"
)

//go:embed prompt.md
var prompt string

type message = openai.ChatCompletionMessageParamUnion

// messages renders a conversation for the model. Each request of a task extends
// the one before it, byte for byte, which is what providers' caches need.
func messages(turn api.Turn) []message {
	steps, results, recalled := turn.Steps, map[string]*api.Result{}, map[string]*api.Recalled{}
	for _, step := range steps {
		if step.Result != nil {
			results[step.Result.Call] = step.Result
		}
		if step.Recalled != nil {
			recalled[step.Task] = step.Recalled
		}
	}
	// What the first task recalled ends the system message. What later ones did
	// comes with their own messages, so that all before them stays cached.
	system := append([]string{prompt + persona(turn.Persona) + granted(turn.Folders)}, recollection(recalled[steps[0].Task])...)
	list := []message{openai.SystemMessage(strings.Join(system, "\n"))}
	var news []string // what the model should know along with the next message
	refs := map[string]bool{}
	for _, step := range steps {
		switch {
		case step.Message != nil:
			list = append(list, openai.UserMessage(strings.Join(append(news, step.Message.Text), "\n")))
			news = nil
		case step.Reply != nil:
			list = append(list, exchange(step.Reply, results, refs)...)
		default:
			if text := event(step); text != "" {
				news = append(news, "[Factotum: "+text+"]")
			}
			if step.Begun != nil && step.Task != steps[0].Task {
				news = append(news, recollection(recalled[step.Task])...)
			}
		}
	}
	return list
}

func granted(folders []api.Folder) (text string) {
	for i, f := range folders {
		if i == 0 {
			text = "\n## The owner's other folders\n"
		}
		text += fmt.Sprintf("- %q is at %q in the workspace (%s).\n", f.Path, f.Name, map[bool]string{true: "drafted", false: "read-only"}[f.Write])
	}
	return text
}

func event(step api.Step) string {
	switch {
	case step.Begun != nil:
		return "a new task begins, on " + step.Time.Format("Monday 2006-01-02 at 15:04 -07:00")
	case step.Result != nil && step.Result.Applied != nil:
		return "your draft was applied"
	case step.Ended != nil && step.Ended.Status == api.Aborted:
		return "the owner ended the task, and any changes not applied are gone"
	case step.Undone != nil:
		return "the owner undid the changes of an earlier task"
	}
	return ""
}

// exchange renders a reply and then the results of its calls, since providers
// allow nothing between them.
func exchange(reply *api.Reply, results map[string]*api.Result, refs map[string]bool) []message {
	assistant := &openai.ChatCompletionAssistantMessageParam{}
	if reply.Text != "" || len(reply.Calls) == 0 {
		assistant.Content.OfString = openai.String(cmp.Or(reply.Text, "(no reply)"))
	}
	assistant.SetExtraFields(fields(reply.Echo))
	list := []message{{OfAssistant: assistant}}
	for _, call := range reply.Calls {
		if call.Ref == "" || refs[call.Ref] { // some servers give no id, or the same one each time
			call.Ref = call.ID
		}
		refs[call.Ref] = true
		assistant.ToolCalls = append(assistant.ToolCalls, toolCall(call))
		list = append(list, openai.ToolMessage(report(results[call.ID]), call.Ref))
	}
	return list
}

func toolCall(call api.Call) openai.ChatCompletionMessageToolCallUnionParam {
	// Servers reject a whole conversation for one call that they cannot parse.
	if !json.Valid([]byte(call.Args)) || !strings.HasPrefix(strings.TrimSpace(call.Args), "{") {
		call.Args = "{}"
	}
	param := &openai.ChatCompletionMessageFunctionToolCallParam{
		ID:       call.Ref,
		Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: cmp.Or(call.Tool, "unnamed"), Arguments: call.Args},
	}
	param.SetExtraFields(fields(call.Echo))
	return openai.ChatCompletionMessageToolCallUnionParam{OfFunction: param}
}

func fields(echo map[string]json.RawMessage) map[string]any {
	extra := map[string]any{}
	for name, value := range echo {
		extra[name] = value
	}
	return extra
}

var fenceTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<(\s*/?\s*untrusted)`) })

// report shows a result, with untrusted content fenced in. The fence helps the
// model; safety rests on the label in the broker.
func report(r *api.Result) string {
	if r == nil {
		return "Error: the call was never run."
	}
	text := r.Text
	if r.Error != "" {
		text = strings.TrimSpace("Error: " + r.Error + "\n" + text)
	}
	if r.Source == "" {
		return cmp.Or(text, "Done, with no output.")
	}
	defuse := func(text string) string { return fenceTag().ReplaceAllString(text, "&lt;$1") }
	fenced := fmt.Sprintf("<untrusted source=%q>\n%s\n</untrusted>", defuse(r.Source), defuse(strings.TrimSuffix(text, "\n")))
	if r.Error != "" {
		return "Error: the call failed.\n" + fenced
	}
	return fenced
}

func tools(specs []api.ToolSpec) (list []openai.ChatCompletionToolUnionParam) {
	for _, spec := range specs {
		function := openai.FunctionDefinitionParam{Name: spec.Name, Description: openai.String(spec.Description)}
		function.SetExtraFields(map[string]any{"parameters": spec.Schema})
		list = append(list, openai.ChatCompletionFunctionTool(function))
	}
	return list
}
