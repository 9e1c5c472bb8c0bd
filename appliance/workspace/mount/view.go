package mount

import "github.com/factotum/factotum/appliance/workspace"

// View is a draft that can only be read, with some files laid over it.
type View struct {
	Draft *workspace.Draft
	// Pinned are files by their name, whatever the draft has there or above.
	Pinned map[string][]byte
	// Sealed is a folder in which nothing else is seen.
	Sealed string
}
