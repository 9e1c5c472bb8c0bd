package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/tidwall/gjson"

	"github.com/factotum/factotum/appliance/api"
)

// assembly puts a reply together from its chunks. openai-go's accumulator drops
// the fields that Gemini, DeepSeek and OpenRouter need sent back, and merges
// Gemini's calls, which come with no index.
type assembly struct {
	text, reasoning strings.Builder
	details         []json.RawMessage
	calls           []*partialCall
	finish          string
}

type partialCall struct {
	api.Call
	index int64
	args  strings.Builder
}

// add takes in a chunk and returns the text that it adds.
func (a *assembly) add(chunk openai.ChatCompletionChunk) string {
	if len(chunk.Choices) == 0 {
		return ""
	}
	choice := chunk.Choices[0]
	a.finish = cmp.Or(choice.FinishReason, a.finish)
	delta := gjson.Parse(choice.Delta.RawJSON())
	a.reasoning.WriteString(delta.Get("reasoning_content").Str)
	for _, detail := range delta.Get("reasoning_details").Array() {
		a.details = append(a.details, json.RawMessage(detail.Raw))
	}
	for _, piece := range choice.Delta.ToolCalls {
		a.addCall(piece)
	}
	text := choice.Delta.Content + choice.Delta.Refusal
	a.text.WriteString(text)
	return text
}

func (a *assembly) addCall(piece openai.ChatCompletionChunkChoiceDeltaToolCall) {
	call := a.continued(piece)
	if call == nil {
		call = &partialCall{index: piece.Index}
		a.calls = append(a.calls, call)
	}
	call.Ref, call.Tool = cmp.Or(call.Ref, piece.ID), cmp.Or(call.Tool, piece.Function.Name)
	raw := gjson.Parse(piece.RawJSON())
	if args := raw.Get("function.arguments"); args.IsObject() { // as some servers send them
		call.args.WriteString(args.Raw)
	} else {
		call.args.WriteString(piece.Function.Arguments)
	}
	if extra := raw.Get("extra_content"); extra.IsObject() {
		call.Echo = map[string]json.RawMessage{"extra_content": json.RawMessage(extra.Raw)}
	}
}

// continued returns the call that a piece belongs to, or nil if it starts one:
// it has a new index, a new id, or a name after arguments that are complete.
func (a *assembly) continued(piece openai.ChatCompletionChunkChoiceDeltaToolCall) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		if call.index != piece.Index {
			continue
		}
		newID := piece.ID != "" && call.Ref != "" && piece.ID != call.Ref
		if newID || piece.Function.Name != "" && piece.Function.Arguments != "" && gjson.Valid(call.args.String()) {
			return nil
		}
		return call
	}
	return nil
}

func (a *assembly) proposal() api.Proposal {
	reply := api.Reply{Text: a.text.String(), Echo: map[string]json.RawMessage{}}
	// Strings, and JSON that was valid when it came, always marshal.
	if a.reasoning.Len() > 0 {
		reply.Echo["reasoning_content"], _ = json.Marshal(a.reasoning.String())
	}
	if len(a.details) > 0 {
		reply.Echo["reasoning_details"], _ = json.Marshal(a.details)
	}
	for _, call := range a.calls {
		call.Args = call.args.String()
		reply.Calls = append(reply.Calls, call.Call)
	}
	proposal := api.Proposal{Reply: reply}
	switch {
	case a.finish == "content_filter":
		proposal.Truncated = "The provider's content filter stopped the model's reply."
	case a.finish == "length" && len(reply.Calls) == 0: // a cut call comes back as malformed
		proposal.Truncated = "The model's reply was cut off at its output limit, or at the end of its context window."
	}
	return proposal
}
