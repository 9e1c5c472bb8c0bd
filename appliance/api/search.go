package api

import "context"

// SearchEngine is the one that web_search uses.
type SearchEngine struct {
	Name    string `json:"name"`
	BaseURL string `json:"base_url"`
	HasKey  bool   `json:"has_key"`
}

// SearchChange chooses an engine. With no Key, one stored earlier for the same address stays in use.
type SearchChange struct {
	Name    string `json:"name"`
	BaseURL string `json:"base_url,omitempty"`
	Key     string `json:"key,omitempty"`
}

// SearchEngine returns the one in use.
func (c *Client) SearchEngine(ctx context.Context) (SearchEngine, error) {
	return get[SearchEngine](ctx, c.wire, "/api/search")
}

// SetSearchEngine chooses one, and stores its key.
func (c *Client) SetSearchEngine(ctx context.Context, change SearchChange) (SearchEngine, error) {
	return post[SearchEngine](ctx, c.wire, "/api/search", change)
}

// TestSearchEngine searches for a word.
func (c *Client) TestSearchEngine(ctx context.Context) (Check, error) {
	return post[Check](ctx, c.wire, "/api/search/test", nil)
}
