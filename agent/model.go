package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/factotum/factotum/appliance/api"
)

const (
	backOff    = time.Second
	maxBackOff = 30 * time.Second
)

// model is the configured model, reached through the broker, which names it
// and adds its key.
type model struct {
	chat   openai.ChatCompletionService
	broker *api.Agent
}

func newModel(transport http.RoundTripper, broker *api.Agent) *model {
	return &model{broker: broker, chat: openai.NewChatCompletionService(
		option.WithBaseURL(api.ModelURL), option.WithHTTPClient(&http.Client{Transport: transport}), option.WithMaxRetries(0),
	)}
}

// reply has the model answer the turn. A passing fault gets one more try.
func (m *model) reply(ctx context.Context, turn api.Turn) error {
	proposal, err := m.ask(ctx, turn)
	if failure, ok := errors.AsType[*api.ModelError](err); ok && failure.Transient {
		if failure.RetryAfter > maxBackOff {
			return fmt.Errorf("%w (It asks for a wait of %v.)", err, failure.RetryAfter.Round(time.Second))
		}
		time.Sleep(max(backOff, failure.RetryAfter))
		proposal, err = m.ask(ctx, turn)
	}
	if failure, ok := errors.AsType[*api.ModelError](err); ok && failure.Overtaken {
		return nil
	}
	if err != nil {
		return err
	}
	return m.broker.Propose(ctx, proposal)
}

func (m *model) ask(ctx context.Context, turn api.Turn) (api.Proposal, error) {
	stream := m.chat.NewStreaming(ctx, openai.ChatCompletionNewParams{
		Messages:      messages(turn),
		Tools:         tools(turn.Tools),
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	})
	defer stream.Close()
	var draft assembly
	for restart := true; stream.Next(); {
		if text := draft.add(stream.Current()); text != "" {
			if err := m.broker.Type(ctx, api.Typing{Text: text, Restart: restart}); err != nil {
				return api.Proposal{}, err
			}
			restart = false
		}
	}
	if err := stream.Err(); err != nil {
		return api.Proposal{}, explained(err)
	}
	proposal := draft.proposal()
	proposal.Seen = turn.Seen
	// Some models say nothing once their last tool has done the job.
	afterTool := turn.Steps[len(turn.Steps)-1].Result != nil
	if proposal.Reply.Text == "" && len(proposal.Reply.Calls) == 0 && proposal.Truncated == "" && !afterTool {
		return proposal, &api.ModelError{Message: "The model's reply was empty.", Transient: true}
	}
	return proposal, nil
}

// explained returns the broker's account of a stream's failure.
func explained(err error) error {
	var event struct{ Error *api.ModelError }
	if failure, ok := errors.AsType[*ssestream.StreamError](err); ok && json.Unmarshal(failure.Event.Data, &event) == nil && event.Error != nil {
		return event.Error
	}
	return fmt.Errorf("the provider's stream could not be read: %w", err)
}
