// Package mount serves a draft over FUSE, so that a container sees the same
// files as the file tools. It never mounts: that takes privileges.
package mount

// Options say how the files appear, and who hears of their use.
type Options struct {
	// UID and GID own every file, as the mount's user namespace counts them.
	UID, GID uint32
	// Read, if set, is called before a file's content is revealed. All that lies
	// in a .git folder goes by the name of that folder.
	Read func(name string)
	// Listed, if set, is called before a folder's names or a link's target are.
	Listed func()
}
