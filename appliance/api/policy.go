package api

import (
	"context"
	"slices"
)

// Commands is what a grant for commands remembers: one exact script, or leading words.
type Commands struct {
	// Text says so to the owner.
	Text string `json:"text"`
	// Exact identifies a script with its arguments and its folder.
	Exact    string     `json:"exact,omitempty"`
	Prefixes [][]string `json:"prefixes,omitempty"`
}

// includes reports whether remembering c leaves nothing of other to remember.
func (c Commands) includes(other Commands) bool {
	if other.Exact != "" {
		return c.Exact == other.Exact
	}
	return !slices.ContainsFunc(other.Prefixes, func(words []string) bool {
		return !slices.ContainsFunc(c.Prefixes, func(prefix []string) bool { return slices.Equal(prefix, words) })
	})
}

// CommandCheck is the verdict on a script that has not run.
type CommandCheck struct {
	Verdict   Verdict    `json:"verdict"`
	Reasons   []string   `json:"reasons"`
	Commands  [][]string `json:"commands"`
	Readable  bool       `json:"readable"`
	Dangerous bool       `json:"dangerous"`
	Publishes bool       `json:"publishes"`
}

// CheckCommand says whether a script would ask, if the files that it names were the owner's.
func (c *Client) CheckCommand(ctx context.Context, script string) (CommandCheck, error) {
	return post[CommandCheck](ctx, c.wire, "/api/policy/check", script)
}
