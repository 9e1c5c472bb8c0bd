package mount

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// mostOpen bounds a mount's open files, and its open folders, since they take
// this process's descriptors and memory.
const mostOpen = 4096

// openFile serves all of a node's handles, so that those that read move to the
// draft's copy once another writes.
type openFile struct {
	*os.File
	name     string // the last that it was opened by
	writable bool
	handles  int
	held     int64 // what it counts for, once it is deleted
}

func (fs *fileSystem) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	var name string
	var outdated bool
	code := fs.on(in.NodeId, func(n *node) error {
		if err := fs.acquire(n, int(in.Flags)); err != nil {
			return err
		}
		name = n.open.name
		out.OpenFlags = fuse.FOPEN_NOFLUSH
		if info, err := n.open.Stat(); err == nil {
			now := stampOf(info)
			if now == n.cached || now == n.told && reveals(in.Flags) && fs.prime(n, now.size) {
				out.OpenFlags |= fuse.FOPEN_KEEP_CACHE
			}
			n.cached, outdated = now, now != n.told
		}
		return nil
	})
	if outdated {
		fs.kernel.InodeNotify(in.NodeId, -1, 0) // its attributes alone, which takes no lock
	}
	if code.Ok() && reveals(in.Flags) {
		if i := strings.Index("/"+name, "/.git/"); i >= 0 {
			name = name[:i] + ".git/"
		}
		fs.options.Read(name)
	}
	return code
}

// prime hands the kernel a small file's content, which saves it asking. Only a
// node's first opening may: then no page is stale, or locked for a request that
// waits for our lock.
func (fs *fileSystem) prime(n *node, size int64) bool {
	const small = 32 << 10
	if n.openings > 1 || n.open.handles > 1 || size == 0 || size > small {
		return false
	}
	data := make([]byte, size)
	_, err := n.open.ReadAt(data, 0)
	return err == nil && fs.kernel.InodeNotifyStoreCache(n.id, 0, data).Ok()
}

func reveals(flag uint32) bool { return flag&(syscall.O_WRONLY|syscall.O_TRUNC) == 0 }

func (fs *fileSystem) Create(_ <-chan struct{}, in *fuse.CreateIn, base string, out *fuse.CreateOut) fuse.Status {
	return fs.in(in.NodeId, base, func(folder *node, name string) error {
		if fs.opened >= mostOpen {
			return syscall.ENFILE
		}
		perm := os.FileMode(in.Mode).Perm()
		f, err := fs.draft.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
		if errors.Is(err, syscall.EEXIST) && in.Flags&syscall.O_EXCL == 0 {
			return syscall.ESTALE // it has appeared since the kernel looked
		}
		if err != nil {
			return err
		}
		info, err := f.Stat()
		if err == nil && info.Mode().Perm() != perm|0o400 { // this process has a umask too
			if err = fs.draft.Chmod(name, perm); err == nil {
				info, err = f.Stat()
			}
		}
		if err != nil {
			return errors.Join(err, f.Close())
		}
		fs.unbind(folder.children[base])
		n := fs.enter(folder, base, info, &out.EntryOut)
		fs.use(n, name, f, true).handles++
		out.OpenFlags = fuse.FOPEN_NOFLUSH
		return nil
	})
}

// acquire adds a handle to a node.
func (fs *fileSystem) acquire(n *node, flag int) (err error) {
	write := flag&(os.O_WRONLY|os.O_RDWR|os.O_TRUNC) != 0
	switch {
	case n.open == nil && fs.opened >= mostOpen:
		err = syscall.ENFILE
	case n.open != nil && len(n.links) == 0 && (n.open.writable || !write): // deleted just now, or reached through /proc
		if flag&os.O_TRUNC != 0 {
			err = fs.truncate(n, 0)
		}
	case write:
		err = fs.openToWrite(n, flag&os.O_TRUNC)
	default:
		err = fs.openToRead(n)
	}
	if err == nil {
		n.open.handles++
	}
	return err
}

func (fs *fileSystem) openToWrite(n *node, flag int) error {
	return fs.change(n, func(name string) error {
		f, err := fs.draft.OpenFile(name, flag|os.O_RDWR|syscall.O_NOFOLLOW, 0)
		if err == nil {
			fs.use(n, name, f, true)
		}
		return err
	})
}

func (fs *fileSystem) openToRead(n *node) error {
	name, err := n.name()
	if err != nil {
		return err
	}
	f, err := fs.draft.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if nolink.Missing(err) || errors.Is(err, syscall.EISDIR) {
		return syscall.ESTALE
	}
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil && !n.is(info) {
		err = syscall.ESTALE
	}
	if err != nil || n.open != nil {
		return errors.Join(err, f.Close())
	}
	fs.use(n, name, f, false)
	return nil
}

// reopen keeps the old file if it fails, which still has the same content.
func (fs *fileSystem) reopen(n *node, name string) {
	flag := os.O_RDONLY
	if n.open.writable {
		flag = os.O_RDWR
	}
	if f, err := fs.draft.OpenFile(name, flag|syscall.O_NOFOLLOW, 0); err == nil {
		fs.use(n, name, f, n.open.writable)
	}
}

func (fs *fileSystem) use(n *node, name string, f *os.File, writable bool) *openFile {
	if n.open == nil {
		n.open = &openFile{}
		fs.opened++
		n.openings++
	} else {
		_ = n.open.Close() // every write has already been answered
	}
	n.open.File, n.open.name, n.open.writable = f, name, writable
	return n.open
}

func (fs *fileSystem) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	fs.on(in.NodeId, func(n *node) error {
		fs.release(n)
		return nil
	})
}

func (fs *fileSystem) release(n *node) {
	if n.open == nil {
		return
	}
	if n.open.handles--; n.open.handles == 0 {
		_ = fs.shut(n) // the kernel does not wait to hear
	}
}

func (fs *fileSystem) shut(n *node) error {
	f := n.open
	if f == nil {
		return nil
	}
	n.open = nil
	fs.opened--
	if f.held > 0 {
		fs.draft.Hold(-f.held)
	}
	return f.Close()
}

// hold has an open file count against the quota after its last name is gone.
func (fs *fileSystem) hold(n *node) {
	if n.open == nil {
		return
	}
	if info, err := n.open.Stat(); err == nil && stat(info).Nlink == 0 {
		fs.draft.Hold(info.Size() - n.open.held)
		n.open.held = info.Size()
	}
}

// unlocked does something slow with a node's file, while other requests go on.
func (fs *fileSystem) unlocked(id uint64, do func(*os.File) error) fuse.Status {
	for {
		var f *os.File
		code := fs.on(id, func(n *node) error {
			if n.open == nil {
				return syscall.EBADF
			}
			f = n.open.File
			return nil
		})
		if !code.Ok() {
			return code
		}
		if err := do(f); !errors.Is(err, os.ErrClosed) { // or else the node has moved to a copy
			return status(err)
		}
	}
}

func (fs *fileSystem) Read(_ <-chan struct{}, in *fuse.ReadIn, buf []byte) (fuse.ReadResult, fuse.Status) {
	var size int
	code := fs.unlocked(in.NodeId, func(f *os.File) (err error) {
		if size, err = f.ReadAt(buf[:in.Size], int64(in.Offset)); errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return fuse.ReadResultData(buf[:size]), code
}

func (fs *fileSystem) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return fs.unlocked(in.NodeId, (*os.File).Sync)
}

func (fs *fileSystem) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	offset := int64(in.Offset)
	end := func(size int64) int64 {
		if in.Flags&syscall.O_APPEND != 0 && in.WriteFlags&fuse.WRITE_CACHE == 0 {
			offset = size // a tool may have added to it, unknown to the kernel
		}
		return offset + int64(len(data))
	}
	return uint32(len(data)), fs.on(in.NodeId, func(n *node) error {
		return fs.grow(n, end, func() error {
			_, err := n.open.WriteAt(data, offset)
			return err
		})
	})
}

// grow writes to a node's file if the quota allows. Given the file's size, end
// returns how far the write reaches.
func (fs *fileSystem) grow(n *node, end func(size int64) int64, write func() error) error {
	if n.open == nil || !n.open.writable {
		return syscall.EBADF
	}
	info, err := n.open.Stat()
	if err != nil {
		return err
	}
	if err := fs.draft.Spend(max(0, end(info.Size())-info.Size())); err != nil {
		return err
	}
	if stat(info).Nlink == 0 {
		defer fs.hold(n)
	}
	return write()
}
