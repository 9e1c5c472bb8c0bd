package api

import (
	"context"
	"time"
)

// MostLocated is the most files that one search returns.
const MostLocated = 1000

// FileQuery asks for files by their names, or by the words that they hold.
type FileQuery struct {
	Text string `json:"query" jsonschema:"words, or a pattern for a name such as *.pdf"`
	In   string `json:"in,omitempty" jsonschema:"name or content; both by default"`
	Most int    `json:"limit,omitempty"`
}

// Located is a file or folder that was found.
type Located struct {
	Path     string    `json:"path"`
	Folder   bool      `json:"folder,omitempty"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
	// Line and Text are where the words are, if it was found by them. A PDF or presentation has Page, and no document has Line.
	Line int    `json:"line,omitempty"`
	Page int    `json:"page,omitempty"`
	Text string `json:"text,omitempty"`
}

// LocatedFiles are the results of a search, those by name first.
type LocatedFiles struct {
	Found []Located `json:"found"`
	// Indexing says that the index is still being brought up to date, so that files may be missing.
	Indexing bool `json:"indexing,omitempty"`
}

// StillIndexing is what Indexing means, in words.
const StillIndexing = "The index is still being brought up to date, so files may be missing. Try again in a while."

// LocateFiles searches this machine's files.
func (c *Client) LocateFiles(ctx context.Context, q FileQuery) (LocatedFiles, error) {
	return post[LocatedFiles](ctx, c.wire, "/api/files/search", q)
}
