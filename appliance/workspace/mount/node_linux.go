package mount

import (
	"hash/fnv"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// node is an inode that the kernel knows. It stays the same when the draft
// makes its own copy of the file, but not when the file is replaced.
type node struct {
	id, ino uint64
	lookups uint64
	// links is empty for the root, and for what has been deleted.
	links    []*link
	children map[string]*link
	// told is the state of the file when the kernel last heard of it, and
	// cached that of the pages that it may have kept.
	told, cached stamp
	open         *openFile
	openings     int // how often open has been set
}

// link is a name that the kernel knows.
type link struct {
	folder *node
	base   string
	node   *node // nil if the kernel was told that there is nothing
	until  time.Time
}

// stamp changes whenever a file does.
type stamp struct {
	file         fileID
	mode         uint32
	size         int64
	mtime, ctime syscall.Timespec
}

type fileID struct{ device, inode uint64 }

func idOf(info os.FileInfo) fileID { return fileID{stat(info).Dev, stat(info).Ino} }

func stat(info os.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }

func stampOf(info os.FileInfo) stamp {
	s := stat(info)
	return stamp{idOf(info), s.Mode, s.Size, s.Mtim, s.Ctim}
}

// is reports whether a file is still the one behind the node. A folder is
// known by its name alone, since the draft merges two.
func (n *node) is(info os.FileInfo) bool {
	return n.isLike(info) && (info.IsDir() || idOf(info) == n.told.file)
}

func (n *node) isLike(info os.FileInfo) bool {
	return stat(info).Mode&syscall.S_IFMT == n.told.mode&syscall.S_IFMT
}

func (n *node) isFile() bool { return n.told.mode&syscall.S_IFMT == syscall.S_IFREG }

func (n *node) name() (string, error) {
	switch {
	case n.id == fuse.FUSE_ROOT_ID:
		return ".", nil
	case len(n.links) == 0:
		return "", syscall.ESTALE // the kernel then looks the path up again
	}
	return n.links[0].folder.child(n.links[0].base)
}

func (n *node) child(base string) (string, error) {
	name, err := n.name()
	if name == "." {
		return base, nil
	}
	return name + "/" + base, err
}

// enter tells the kernel what lies at a name.
func (fs *fileSystem) enter(folder *node, base string, info os.FileInfo, out *fuse.EntryOut) *node {
	l := folder.children[base]
	if l == nil || l.node == nil || !l.node.is(info) {
		fs.lastID++
		n := &node{id: fs.lastID, ino: fs.inodeNumber(folder, base, info)}
		fs.nodes[n.id] = n
		l = fs.bind(folder, base, n)
	}
	l.node.lookups++
	fs.describe(l.node, info, &out.Attr)
	out.NodeId = l.node.id
	out.SetEntryTimeout(lease)
	out.SetAttrTimeout(lease)
	return l.node
}

// inodeNumber is the file's own where it can be, so that an index that git
// wrote outside the mount is still good inside.
func (fs *fileSystem) inodeNumber(folder *node, base string, info os.FileInfo) uint64 {
	if ino, ok := fs.numbers[idOf(info)]; ok {
		return ino
	}
	s := stat(info)
	// Writing one of the owner's hard links parts it from the others, and a
	// scratch that is yet to be made borrows the workspace's details.
	if shared := !info.IsDir() && s.Nlink > 1 || idOf(info) == fs.root; !shared {
		return s.Ino ^ (s.Dev^fs.root.device)<<40
	}
	name, _ := folder.child(base)
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64()
}

// describe tells the kernel of a node's attributes.
func (fs *fileSystem) describe(n *node, info os.FileInfo, out *fuse.Attr) {
	n.told = stampOf(info)
	for _, l := range n.links {
		fs.renew(l)
	}
	out.FromStat(stat(info))
	out.Ino, out.Rdev, out.Owner = n.ino, 0, fuse.Owner{Uid: fs.options.UID, Gid: fs.options.GID}
	if info.IsDir() {
		out.Nlink = 1 // which says that the number of subfolders is not known
	}
}

func (fs *fileSystem) bind(folder *node, base string, n *node) *link {
	fs.unbind(folder.children[base])
	l := &link{folder: folder, base: base, node: n}
	if folder.children == nil {
		folder.children = map[string]*link{}
	}
	folder.children[base] = l
	if n == nil {
		fs.absences++
	} else {
		n.links = append(n.links, l)
	}
	fs.renew(l)
	return l
}

func (fs *fileSystem) unbind(l *link) {
	if l == nil {
		return
	}
	delete(l.folder.children, l.base)
	if l.node == nil {
		fs.absences--
		return
	}
	l.node.links = slices.DeleteFunc(l.node.links, func(other *link) bool { return other == l })
	fs.hold(l.node)
}

func (fs *fileSystem) Forget(id, lookups uint64) {
	fs.on(id, func(n *node) error {
		if n.lookups -= min(lookups, n.lookups); n.lookups > 0 || id == fuse.FUSE_ROOT_ID {
			return nil
		}
		for len(n.links) > 0 {
			fs.unbind(n.links[0])
		}
		for _, l := range n.children {
			fs.unbind(l)
		}
		delete(fs.nodes, id)
		delete(fs.leased, n)
		return fs.shut(n)
	})
}

// look describes a node as it is now.
func (fs *fileSystem) look(n *node) (os.FileInfo, error) {
	if n.open != nil {
		return n.open.Stat()
	}
	_, info, err := fs.find(n)
	return info, err
}

// find returns a node's name, having checked that it still leads to the node.
func (fs *fileSystem) find(n *node) (string, os.FileInfo, error) {
	name, err := n.name()
	if err != nil {
		return "", nil, err
	}
	info, err := fs.draft.Lstat(name)
	if nolink.Missing(err) || err == nil && !n.is(info) {
		err = syscall.ESTALE
	}
	return name, info, err
}

// followMove is follow for a node and all below it.
func (fs *fileSystem) followMove(n *node) {
	fs.follow(n)
	for _, l := range n.children {
		if l.node != nil {
			fs.followMove(l.node)
		}
	}
}

// follow moves a node over to the copy that the draft may just have made.
func (fs *fileSystem) follow(n *node) {
	name, err := n.name()
	if err != nil {
		return
	}
	info, err := fs.draft.Lstat(name)
	if err != nil || n.is(info) || !n.isLike(info) {
		return
	}
	n.told.file, fs.numbers[idOf(info)] = idOf(info), n.ino
	if n.open != nil {
		fs.reopen(n, name)
	}
}
