package mount

import (
	"os"
	"syscall"
	"time"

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

const (
	dots      = 2   // how many names every listing starts with
	entrySize = 160 // the least room that an entry takes in an answer
)

func (fs *fileSystem) bases(folder string) ([]string, error) {
	entries, err := fs.draft.ReadDir(folder)
	bases := []string{".", ".."}
	for _, e := range entries {
		bases = append(bases, e.Name())
	}
	return bases, err
}

// fill gives the kernel the details of each entry too, unless it will have them for a good while yet.
func (fs *fileSystem) fill(folder *node, name string, bases []string, in *fuse.ReadIn, out *fuse.DirEntryList) {
	next := int(min(in.Offset, uint64(len(bases))))
	var infos []os.FileInfo // of the names from next on
	for soon := time.Now().Add(lease / 2); next < len(bases); next++ {
		entry, l := fuse.DirEntry{Name: bases[next], Off: uint64(next + 1)}, folder.children[bases[next]]
		var info os.FileInfo
		switch {
		case next < dots:
			entry.Mode, entry.Ino = syscall.S_IFDIR, folder.ino
		case len(infos) == 0 && l != nil && l.node != nil && l.until.After(soon):
			entry.Mode, entry.Ino = l.node.told.mode, l.node.ino
		default:
			if len(infos) == 0 {
				infos = fs.draft.LstatEach(name, bases[next:min(next+1+int(in.Size)/entrySize, len(bases))])
			}
			if info, infos = infos[0], infos[1:]; info == nil {
				continue
			}
			entry.Mode, entry.Ino = stat(info).Mode, fs.inodeNumber(folder, entry.Name, info)
			if l != nil && l.stands(info) {
				entry.Ino = l.node.ino
			}
		}
		details := out.AddDirLookupEntry(entry)
		if details == nil {
			return
		}
		if info != nil {
			fs.enter(folder, entry.Name, info, details)
		}
	}
}
