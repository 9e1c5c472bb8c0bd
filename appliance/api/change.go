package api

// ChangeKind says what a draft does to a path.
type ChangeKind string

// The kinds of change.
const (
	Added    ChangeKind = "added"
	Modified ChangeKind = "modified"
	Deleted  ChangeKind = "deleted"
)

// Change is one path of a review.
type Change struct {
	// Path is relative to the workspace, or absolute if it lies outside. A
	// folder's ends in a slash.
	Path string     `json:"path"`
	Kind ChangeKind `json:"kind"`
	Size int64      `json:"size"`
	Diff string     `json:"diff,omitempty"` // unified
	// Note says what Diff cannot: binary content, a link, a mode, a shortened diff.
	Note string `json:"note,omitempty"`
	// Conflict says what changed meanwhile, and what applying does about it.
	Conflict string `json:"conflict,omitempty"`
}
