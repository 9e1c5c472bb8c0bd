package mount

import (
	"os"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

func (fs *fileSystem) Lookup(_ <-chan struct{}, in *fuse.InHeader, base string, out *fuse.EntryOut) fuse.Status {
	return fs.in(in.NodeId, base, func(folder *node, name string) error {
		info, err := fs.draft.Lstat(name)
		switch {
		case nolink.Missing(err):
			fs.enterNothing(folder, base, out)
		case err != nil:
			return err
		default:
			fs.enter(folder, base, info, out)
		}
		return nil
	})
}

// made tells the kernel of a new name.
func (fs *fileSystem) made(folder *node, base, name string, out *fuse.EntryOut) error {
	info, err := fs.draft.Lstat(name)
	if err == nil {
		fs.enter(folder, base, info, out)
	}
	return err
}

func (fs *fileSystem) Mkdir(_ <-chan struct{}, in *fuse.MkdirIn, base string, out *fuse.EntryOut) fuse.Status {
	return fs.in(in.NodeId, base, func(folder *node, name string) error {
		if err := fs.draft.Mkdir(name, os.FileMode(in.Mode).Perm()); err != nil {
			return err
		}
		if err := fs.draft.Chmod(name, os.FileMode(in.Mode).Perm()); err != nil { // this process has a umask too
			return err
		}
		fs.unbind(folder.children[base])
		return fs.made(folder, base, name, out)
	})
}

func (fs *fileSystem) Symlink(_ <-chan struct{}, in *fuse.InHeader, target, base string, out *fuse.EntryOut) fuse.Status {
	return fs.in(in.NodeId, base, func(folder *node, name string) error {
		if err := fs.draft.Symlink(target, name); err != nil {
			return err
		}
		return fs.made(folder, base, name, out)
	})
}

func (fs *fileSystem) Link(_ <-chan struct{}, in *fuse.LinkIn, base string, out *fuse.EntryOut) fuse.Status {
	return fs.in(in.NodeId, base, func(folder *node, name string) error {
		n := fs.nodes[in.Oldnodeid]
		if n == nil {
			return syscall.ESTALE
		}
		if err := fs.change(n, func(from string) error { return fs.draft.Link(from, name) }); err != nil {
			return err
		}
		fs.numbers[n.told.file] = n.ino
		fs.bind(folder, base, n)
		return fs.made(folder, base, name, out)
	})
}

// Mknod refuses pipes, sockets and devices, which a review could not show.
func (fs *fileSystem) Mknod(<-chan struct{}, *fuse.MknodIn, string, *fuse.EntryOut) fuse.Status {
	return fuse.EPERM
}

func (fs *fileSystem) Readlink(_ <-chan struct{}, in *fuse.InHeader) ([]byte, fuse.Status) {
	var target string
	fs.options.Listed()
	code := fs.on(in.NodeId, func(n *node) error {
		name, _, err := fs.find(n)
		if err == nil {
			target, err = fs.draft.Readlink(name)
		}
		return err
	})
	return []byte(target), code
}

func (fs *fileSystem) Unlink(_ <-chan struct{}, in *fuse.InHeader, base string) fuse.Status {
	return fs.in(in.NodeId, base, func(folder *node, name string) error {
		return fs.displace(folder.children[base], func() error { return fs.draft.Remove(name) })
	})
}

// displace does something that takes a name from its node. A file stays open
// until the kernel forgets it, since a program may be just about to open it.
func (fs *fileSystem) displace(l *link, do func() error) error {
	kept := l != nil && l.node != nil && len(l.node.links) == 1 && l.node.isFile() && fs.acquire(l.node, os.O_RDONLY) == nil
	err := do()
	if err == nil {
		fs.unbind(l)
	} else if kept {
		fs.release(l.node)
	}
	return err
}

func (fs *fileSystem) Rmdir(cancel <-chan struct{}, in *fuse.InHeader, base string) fuse.Status {
	return fs.Unlink(cancel, in, base)
}

func (fs *fileSystem) Rename(_ <-chan struct{}, in *fuse.RenameIn, base, newBase string) fuse.Status {
	return fs.in(in.NodeId, base, func(folder *node, from string) error {
		target, l := fs.nodes[in.Newdir], folder.children[base]
		if target == nil || l == nil || l.node == nil {
			return syscall.ESTALE
		}
		to, err := target.child(newBase)
		if err == nil {
			err = fs.mayRename(to, in.Flags)
		}
		if err != nil {
			return err
		}
		n := l.node
		if _, _, err := fs.find(n); err != nil {
			return err
		}
		defer fs.followMove(n)
		if err = fs.displace(target.children[newBase], func() error { return fs.draft.Rename(from, to) }); err == nil {
			fs.bind(target, newBase, n)
			fs.unbind(l)
		}
		return err
	})
}

func (fs *fileSystem) mayRename(to string, flags uint32) error {
	switch flags {
	case 0:
		return nil
	case unix.RENAME_NOREPLACE:
		if _, err := fs.draft.Lstat(to); err == nil {
			return syscall.EEXIST
		}
		return nil
	}
	return syscall.EINVAL
}

// change does something to a node by its name, which may make the draft copy it.
func (fs *fileSystem) change(n *node, do func(name string) error) error {
	name, _, err := fs.find(n)
	if err != nil {
		return err
	}
	if n.open == nil || !n.open.writable { // or else it is the draft's already
		defer fs.follow(n)
	}
	return do(name)
}
