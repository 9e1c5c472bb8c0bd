package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/egress"
)

// maxResponse bounds one response. Each token comes wrapped in an event of a
// few hundred bytes.
const maxResponse = 128 << 20

var errSilent = errors.New("silent")

// Complete sends a streaming chat request and passes each chunk, keys removed,
// to emit. Whatever the provider does wrong comes back as an *api.ModelError.
// The usage counts even then.
func (p *Provider) Complete(ctx context.Context, request []byte, emit func(chunk []byte) error) (api.Usage, error) {
	current := p.Current()
	if current == nil {
		return api.Usage{}, ErrUnset()
	}
	settings, _ := p.Config.Current()
	patience := settings.Limits.ModelSeconds.Duration()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(errSilent) })
	defer silence.Stop()

	meter := meter{sent: len(request)}
	err := p.exchange(ctx, current, request, func(chunk []byte) error {
		silence.Reset(patience)
		meter.count(chunk)
		return emit(p.Vault.Scrub(chunk))
	})
	if errors.Is(context.Cause(ctx), errSilent) {
		err = &api.ModelError{Message: fmt.Sprintf("The provider sent nothing for %v (Limits.ModelSeconds).", patience)}
	}
	if failure, ok := errors.AsType[*api.ModelError](err); ok {
		failure.Message = p.Vault.ScrubString(failure.Message)
	}
	return meter.usage(), err
}

func (p *Provider) exchange(ctx context.Context, to *api.Provider, request []byte, emit func([]byte) error) error {
	resp, err := p.post(ctx, to, request)
	if err != nil {
		return &api.ModelError{Message: fmt.Sprintf("The provider at %s could not be reached: %v.", to.BaseURL, err), Transient: true}
	}
	defer resp.Body.Close()
	resp.Body = http.MaxBytesReader(nil, resp.Body, maxResponse)
	contentType := resp.Header.Get("Content-Type")
	if resp.StatusCode == http.StatusOK && !strings.Contains(contentType, "/json") && !strings.Contains(contentType, "/html") {
		return p.relay(resp, to, emit)
	}
	body, err := io.ReadAll(resp.Body)
	switch {
	case resp.StatusCode == http.StatusOK && err != nil:
		return errCut()
	case resp.StatusCode == http.StatusOK && gjson.GetBytes(body, "choices.0.message").IsObject():
		return emitWhole(body, emit)
	case resp.StatusCode/100 == 4 && bytes.Contains(body, []byte("stream_options")) && gjson.GetBytes(request, "stream_options").Exists():
		// Some servers reject the one optional field in our requests.
		if request, err = sjson.DeleteBytes(request, "stream_options"); err != nil {
			return err
		}
		return p.exchange(ctx, to, request, emit)
	}
	failure := explain(resp.StatusCode, p.Vault.Scrub(body), to)
	failure.RetryAfter = egress.RetryAfter(resp.Header)
	return failure
}

func (p *Provider) post(ctx context.Context, to *api.Provider, request []byte) (*http.Response, error) {
	request, err := sjson.SetBytes(p.Vault.Scrub(request), "model", to.Model)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to.BaseURL+"/chat/completions", bytes.NewReader(request))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "Factotum")
	if key := p.Vault.Get(keyName(to.BaseURL)); key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	return p.Transport.RoundTrip(req)
}

// relay passes on a stream of events, and notices if it ends early.
func (p *Provider) relay(resp *http.Response, to *api.Provider, emit func([]byte) error) error {
	finished := false
	for events := ssestream.NewDecoder(resp); events.Next(); {
		chunk := bytes.TrimSpace(events.Event().Data)
		switch {
		case len(chunk) == 0:
			continue
		case string(chunk) == "[DONE]":
			return nil
		case !gjson.ValidBytes(chunk):
			return errCut()
		case gjson.GetBytes(chunk, "error").Type != gjson.Null:
			return explain(int(gjson.GetBytes(chunk, "error.code").Int()), p.Vault.Scrub(chunk), to)
		}
		finished = finished || gjson.GetBytes(chunk, "choices.0.finish_reason").Str != ""
		if err := emit(chunk); err != nil {
			return err
		}
	}
	if !finished {
		return errCut()
	}
	return nil
}

func errCut() error {
	return &api.ModelError{Message: "The provider's stream was cut off before the model had finished its reply.", Transient: true}
}

// emitWhole turns the response of a server that does not stream into one chunk.
func emitWhole(body []byte, emit func([]byte) error) error {
	chunk, err := sjson.SetRawBytes(body, "choices.0.delta", []byte(gjson.GetBytes(body, "choices.0.message").Raw))
	if err != nil {
		return err
	}
	return emit(chunk)
}

// meter counts tokens as the provider reports them or, if it does not, at four
// bytes each, so that a budget holds either way.
type meter struct {
	sent, received int
	reported       api.Usage
}

func (m *meter) count(chunk []byte) {
	delta := gjson.GetBytes(chunk, "choices.0.delta")
	m.received += 1 + len(delta.Get("content").Str) + len(delta.Get("tool_calls.#.function.arguments").Raw)
	if usage := gjson.GetBytes(chunk, "usage"); usage.IsObject() {
		m.reported.Input = max(int(usage.Get("prompt_tokens").Int()), 0)
		// Gemini counts its thinking in the total alone.
		m.reported.Output = max(int(usage.Get("completion_tokens").Int()), int(usage.Get("total_tokens").Int())-m.reported.Input, 0)
	}
}

func (m *meter) usage() api.Usage {
	if m.reported != (api.Usage{}) || m.received == 0 {
		return m.reported
	}
	return api.Usage{Input: m.sent / 4, Output: m.received / 4, Estimated: true}
}
