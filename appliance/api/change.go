package api

// ChangeKind says what a draft does to a path.
type ChangeKind string

// The kinds of change.
const (
	Added    ChangeKind = "added"
	Modified ChangeKind = "modified"
	Deleted  ChangeKind = "deleted"
	Moved    ChangeKind = "moved"
	// Folded stands for many paths in a folder. Its Diff lists all of them, each
	// after a sign: + if it is added, - if deleted, ~ if modified.
	Folded ChangeKind = "folded"
	// History tells of a branch or tag of the repository at Path. Its Diff has a
	// line for each commit: + if the branch gains it, - if it loses it.
	History ChangeKind = "history"
)

// Change is one line of a review.
type Change struct {
	// Path is relative to the workspace, or absolute if it lies outside. A
	// folder's ends in a slash.
	Path string     `json:"path"`
	From string     `json:"from,omitempty"` // where what is Moved was
	Kind ChangeKind `json:"kind"`
	Size int64      `json:"size"`
	// Count is how many files are Folded or Moved with a folder, or how many
	// new commits a History has that no earlier one has.
	Count int    `json:"count,omitempty"`
	Diff  string `json:"diff,omitempty"` // unified
	// Note says what Diff cannot: binary content, a link, a mode, a shortened diff.
	Note string `json:"note,omitempty"`
	// Heed says that the Note tells of a loss, or of something that could be hiding.
	Heed bool `json:"heed,omitempty"`
	// Conflict says what changed meanwhile, and what applying does about it.
	Conflict string `json:"conflict,omitempty"`
}
