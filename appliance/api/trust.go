package api

import "context"

// Trust is how the workspace's settings and the hooks differ from those in force.
type Trust struct {
	// Hash identifies their exact content.
	Hash string `json:"hash"`
	// Waiting says that there is something to trust.
	Waiting bool `json:"waiting"`
	// Changes say what trusting does, and Files how the hooks' files differ.
	Changes []string `json:"changes"`
	Files   []Change `json:"files"`
	// Unused are the keys that have no effect.
	Unused []string `json:"unused"`
	// Hooks is how many hooks are in force.
	Hooks int `json:"hooks"`
}

// Trust returns what waits for the owner's trust.
func (c *Client) Trust(ctx context.Context) (Trust, error) {
	return get[Trust](ctx, c.wire, "/api/trust")
}

// GiveTrust puts the content with a hash in force, and returns what that changed.
func (c *Client) GiveTrust(ctx context.Context, hash string) (Trust, error) {
	return post[Trust](ctx, c.wire, "/api/trust", hash)
}
