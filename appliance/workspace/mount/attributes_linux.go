package mount

import (
	"os"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

func (fs *fileSystem) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return fs.on(in.NodeId, func(n *node) error { return fs.attributes(n, out) })
}

func (fs *fileSystem) attributes(n *node, out *fuse.AttrOut) error {
	info, err := fs.look(n)
	if err != nil {
		return err
	}
	fs.describe(n, info, &out.Attr)
	out.SetTimeout(lease)
	return nil
}

// SetAttr ignores a change of owner, as a file system without owners does.
func (fs *fileSystem) SetAttr(_ <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	return fs.on(in.NodeId, func(n *node) error {
		if size, ok := in.GetSize(); ok {
			if err := fs.truncate(n, int64(size)); err != nil {
				return err
			}
		}
		if err := fs.setModeAndTimes(n, in); err != nil {
			return err
		}
		return fs.attributes(n, out)
	})
}

func (fs *fileSystem) setModeAndTimes(n *node, in *fuse.SetAttrIn) error {
	mode, chmod := in.GetMode()
	atime, _ := in.GetATime()
	mtime, _ := in.GetMTime()
	chtimes := atime != time.Time{} || mtime != time.Time{}
	// The draft would follow a link, and a deleted file is of no account.
	if !chmod && !chtimes || n.told.mode&syscall.S_IFMT == syscall.S_IFLNK || n.open != nil && len(n.links) == 0 {
		return nil
	}
	if n.open != nil && n.open.writable { // the draft's own file, so it need not be found again
		return setOpen(n.open.File, in)
	}
	return fs.change(n, func(name string) (err error) {
		if chmod {
			err = fs.draft.Chmod(name, os.FileMode(mode).Perm())
		}
		if chtimes && err == nil {
			err = fs.draft.Chtimes(name, atime, mtime)
		}
		return err
	})
}

func setOpen(f *os.File, in *fuse.SetAttrIn) error {
	if mode, ok := in.GetMode(); ok {
		if err := f.Chmod(os.FileMode(mode).Perm() | 0o400); err != nil { // readable, as the draft would keep it
			return err
		}
	}
	times := [2]unix.Timespec{timespec(in.GetATime()), timespec(in.GetMTime())}
	return unix.UtimesNanoAt(int(f.Fd()), "", times[:], unix.AT_EMPTY_PATH)
}

func timespec(t time.Time, set bool) unix.Timespec {
	if !set {
		return unix.Timespec{Nsec: unix.UTIME_OMIT}
	}
	return unix.Timespec{Sec: t.Unix(), Nsec: int64(t.Nanosecond())}
}

func (fs *fileSystem) truncate(n *node, size int64) error {
	if n.open == nil || !n.open.writable {
		flag := os.O_WRONLY
		if size == 0 {
			flag |= os.O_TRUNC
		}
		if err := fs.acquire(n, flag); err != nil {
			return err
		}
		defer fs.release(n)
	}
	return fs.grow(n, func(int64) int64 { return size }, func() error { return n.open.Truncate(size) })
}
