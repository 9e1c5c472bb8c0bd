package mount

import (
	"os"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"
)

// listing holds an open folder's names, so that its offsets stay put while it changes.
type listing struct{ bases []string }

func (fs *fileSystem) OpenDir(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	return fs.on(in.NodeId, func(*node) error {
		if len(fs.listings) >= mostOpen {
			return syscall.ENFILE
		}
		fs.lastID++
		fs.listings[fs.lastID], out.Fh = &listing{}, fs.lastID
		return nil
	})
}

func (fs *fileSystem) ReleaseDir(in *fuse.ReleaseIn) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	delete(fs.listings, in.Fh)
}

func (fs *fileSystem) FsyncDir(<-chan struct{}, *fuse.FsyncIn) fuse.Status { return fuse.OK }

// ReadDirPlus is the only way of listing that the kernel uses, once it is offered.
func (fs *fileSystem) ReadDirPlus(_ <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	var revealed bool
	code := fs.on(in.NodeId, func(folder *node) error {
		l := fs.listings[in.Fh]
		name, err := folder.name()
		if l == nil || err != nil {
			return syscall.ENOENT
		}
		if l.bases == nil || in.Offset == 0 {
			if l.bases, err = fs.bases(name); err != nil {
				return err
			}
		}
		revealed = len(l.bases) > dots
		fs.fill(folder, name, l.bases, in, out)
		return nil
	})
	if revealed {
		fs.options.Listed()
	}
	return code
}

// dots is how many names every listing starts with.
const dots = 2

func (fs *fileSystem) bases(folder string) ([]string, error) {
	entries, err := fs.draft.ReadDir(folder)
	bases := []string{".", ".."}
	for _, e := range entries {
		bases = append(bases, e.Name())
	}
	return bases, err
}

func (fs *fileSystem) fill(folder *node, name string, bases []string, in *fuse.ReadIn, out *fuse.DirEntryList) {
	const batch = 32 // about as many as fit in a page, the least that the kernel asks for
	next := int(min(in.Offset, uint64(len(bases))))
	for ; next < dots; next++ {
		out.AddDirLookupEntry(fuse.DirEntry{Name: bases[next], Mode: syscall.S_IFDIR, Ino: folder.ino, Off: uint64(next + 1)})
	}
	for next < len(bases) {
		for _, info := range fs.draft.LstatEach(name, bases[next:min(next+batch, len(bases))]) {
			if info != nil && !fs.add(folder, bases[next], next, info, out) {
				return
			}
			next++
		}
	}
}

// add reports whether there was room for an entry.
func (fs *fileSystem) add(folder *node, base string, index int, info os.FileInfo, out *fuse.DirEntryList) bool {
	ino := fs.inodeNumber(folder, base, info)
	if l := folder.children[base]; l != nil && l.stands(info) {
		ino = l.node.ino
	}
	entry := out.AddDirLookupEntry(fuse.DirEntry{Name: base, Mode: stat(info).Mode, Ino: ino, Off: uint64(index + 1)})
	if entry != nil {
		fs.enter(folder, base, info, entry)
	}
	return entry != nil
}
