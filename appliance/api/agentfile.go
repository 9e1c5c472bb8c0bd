package api

import (
	"context"
)

// AgentFile is one of the agent's twelve files, with any keys taken out.
type AgentFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Version identifies the content. Saving needs that of the file as it is.
	Version  string `json:"version"`
	Editable bool   `json:"editable"`
	// Cut says that Text is only the end of a long record.
	Cut bool `json:"cut,omitempty"`
}

// RecentMessages returns the owner's latest messages, the oldest first.
func (c *Client) RecentMessages(ctx context.Context) ([]string, error) {
	return get[[]string](ctx, c.wire, "/api/messages")
}
