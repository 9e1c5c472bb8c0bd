package api

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
)

// GuestCall is its use of a tool.
type GuestCall struct {
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args,omitempty"`
}

// GuestResult is what came of one.
type GuestResult struct {
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
	// Source names where Text came from, if it is untrusted.
	Source  string   `json:"source,omitempty"`
	Picture *Picture `json:"picture,omitempty"`
	// Found are the tools that it brought into view.
	Found []ToolSpec `json:"found,omitempty"`
}

// GuestTools lists the tools that a guest sees from the start.
func (c *Client) GuestTools(ctx context.Context) ([]ToolSpec, error) {
	return get[[]ToolSpec](ctx, c.wire, "/api/guests/tools")
}

// Visit begins a guest's task, and yields it once. The task takes calls until
// ctx ends, and then goes to its review. The stream ends if the task does.
func (c *Client) Visit(ctx context.Context, guest string) iter.Seq2[Task, error] {
	return stream[Task](ctx, c.wire, http.MethodPost, "/api/guests", guest)
}

// GuestCall makes a call in such a task, and waits for the owner if it must.
func (c *Client) GuestCall(ctx context.Context, task string, call GuestCall) (GuestResult, error) {
	return post[GuestResult](ctx, c.wire, "/api/guests/"+url.PathEscape(task)+"/calls", call)
}
