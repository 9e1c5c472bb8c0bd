package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/provider"
)

// errand puts one question to the model, for background work that is no task
// and has no tools. The purpose names it in the audit log and the spending.
func (b *Broker) errand(ctx context.Context, purpose, instructions, input string) (string, error) {
	request, err := json.Marshal(map[string]any{
		"stream": true, "stream_options": map[string]bool{"include_usage": true},
		"messages": []map[string]string{{"role": "system", "content": instructions}, {"role": "user", "content": input}},
	})
	if err != nil {
		return "", err
	}
	var answer strings.Builder
	var finish string
	attempt := func(to api.Provider, _ string, emit provider.Emit) error {
		return b.unasked(ctx, purpose, to, request, func() (api.Usage, error) { return b.provider.Complete(ctx, to, request, emit) })
	}
	err = provider.Retry(ctx, func() error {
		answer.Reset()
		return b.provider.Route(ctx, api.BackgroundRole, attempt, func(chunk []byte) error {
			answer.WriteString(gjson.GetBytes(chunk, "choices.0.delta.content").Str)
			finish = cmp.Or(gjson.GetBytes(chunk, "choices.0.finish_reason").Str, finish)
			return nil
		})
	})
	switch {
	case err != nil:
		return "", err
	case finish == "length":
		return "", &api.ModelError{Message: "The model's reply was cut off at its output limit."}
	case finish == "content_filter":
		return "", &api.ModelError{Message: "The provider's content filter stopped the model's reply."}
	}
	return b.vault.ScrubString(answer.String()), nil // a key may have been split between chunks
}

// embeddingModel names the model and the address that embed uses, or is empty if there is none.
func (b *Broker) embeddingModel() string {
	if to := b.provider.For(api.EmbeddingRole); to != nil {
		return to.String()
	}
	return ""
}

// embed returns a vector for each text.
func (b *Broker) embed(ctx context.Context, texts []string) ([][]float32, error) {
	to := b.provider.For(api.EmbeddingRole)
	if to == nil {
		return nil, api.Conflict("no embedding model is set up").WithHint("Run `factotum provider set --role embedding`")
	}
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, provider.EmbeddingBatch) {
		request := b.provider.EmbeddingRequest(*to, batch)
		ask := func() (api.Usage, error) {
			more, usage, err := b.provider.Embed(ctx, *to, request)
			vectors = append(vectors, more...)
			return usage, err
		}
		if err := provider.Retry(ctx, func() error { return b.unasked(ctx, "embedding", *to, request, ask) }); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// unasked makes a request that belongs to no task. With nobody to ask, anything
// short of a yes from policy and from the daily cap is a refusal.
func (b *Broker) unasked(ctx context.Context, purpose string, to api.Provider, request []byte, send func() (api.Usage, error)) error {
	hold, standing, err := b.spending.Admit(ctx, to.Model, b.provider.Expect(to, request))
	if err != nil {
		return err
	}
	action := asking(to, "Ask "+to.String()+", for "+purpose)
	d := policy.Decide(action, policy.Facts{}, b.settings().Rules)
	if hold == nil {
		limit, setting := capPassed(standing, 1)
		d = policy.Decision{Verdict: api.Refuse, Reasons: []string{"today's spending has reached the daily cap of " + limit + " (" + setting + ")"}}
	} else {
		defer hold.Release()
	}
	err = b.recordOnDisk(api.AuditEntry{
		Caller: api.ByBroker, Tool: "model", Verdict: d.Verdict, Summary: action.Summary, Reasons: d.Reasons, Payload: audit.Digest(string(request)),
		Effect: action.Effect, Destination: b.destination(action),
	})
	if err != nil {
		return err
	}
	if d.Verdict != api.Allow {
		return api.Conflict("the model was not asked: %s", strings.Join(d.Reasons, "; "))
	}
	usage, err := send()
	return cmp.Or(b.spending.Add(purpose, "", usage), b.journal.Sync(), err)
}

// Transcribe has a provider write down a recording, under the daily cap.
func (b *Broker) Transcribe(ctx context.Context, name string, audio []byte) (text string, err error) {
	to := b.provider.Transcriber()
	if to == nil {
		return "", api.Conflict("none of your providers transcribes speech").WithHint("That takes OpenAI, or a server with its /audio/transcriptions, in any role")
	}
	ask := func() (usage api.Usage, err error) {
		text, usage, err = b.provider.Transcribe(ctx, *to, name, audio)
		return usage, err
	}
	err = provider.Retry(ctx, func() error { return b.unasked(ctx, "transcription", *to, []byte(audit.Digest(string(audio))), ask) })
	return text, err
}
