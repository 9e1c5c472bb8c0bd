package worker

import (
	"errors"
	"io"
	"os"
	"syscall"

	exsys "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"
	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// position keeps go vet from taking wazero's Seek for a misspelt io.Seeker.
type position = int64

// file is a regular file that the broker opened. Sync does nothing, as a draft
// is made durable when it is applied.
type file struct {
	exsys.UnimplementedFile
	tree   *tree
	name   string
	os     *os.File
	fd     int
	ino    sys.Inode
	flags  int
	closed bool
}

func (t *tree) openRegular(name string, flags int) (*file, exsys.Errno) {
	if _, errno := t.do(name, wire.Request{Op: wire.Open, Number: int64(flags)}); errno != 0 {
		return nil, errno
	}
	if t.passed < 0 {
		return nil, exsys.EIO
	}
	f := &file{tree: t, name: name, os: os.NewFile(uintptr(t.passed), name), fd: t.passed, flags: flags}
	t.files[f] = true
	stat, _ := f.Stat()
	if f.ino = stat.Ino; flags&os.O_TRUNC != 0 {
		t.ledger.forget(f.ino)
	}
	return f, 0
}

func counted(n int, err error) (int, exsys.Errno) { return n, exsys.UnwrapOSError(err) }

func (f *file) Ino() (sys.Inode, exsys.Errno)               { return f.ino, 0 }
func (f *file) Read(p []byte) (int, exsys.Errno)            { return counted(f.os.Read(p)) }
func (f *file) Pread(p []byte, at int64) (int, exsys.Errno) { return counted(f.os.ReadAt(p, at)) }
func (f *file) Readdir(int) ([]exsys.Dirent, exsys.Errno)   { return nil, exsys.ENOTDIR }
func (f *file) IsAppend() bool                              { return f.flags&os.O_APPEND != 0 }
func (f *file) Utimens(accessed, changed int64) exsys.Errno {
	return f.tree.Utimens(f.name, accessed, changed)
}

func (f *file) Stat() (sys.Stat_t, exsys.Errno) {
	info, err := f.os.Stat()
	if err != nil {
		return sys.Stat_t{}, exsys.UnwrapOSError(err)
	}
	return sys.NewStat_t(info), 0
}

func (f *file) SetAppend(enable bool) exsys.Errno {
	flags := f.flags &^ os.O_APPEND
	if enable {
		flags |= os.O_APPEND
	}
	_, err := unix.FcntlInt(uintptr(f.fd), unix.F_SETFL, flags&os.O_APPEND)
	if err == nil {
		f.flags = flags
	}
	return exsys.UnwrapOSError(err)
}

func (f *file) Seek(offset position, whence int) (int64, exsys.Errno) {
	if whence < io.SeekStart || whence > io.SeekEnd {
		return 0, exsys.EINVAL
	}
	at, err := f.os.Seek(offset, whence)
	return at, exsys.UnwrapOSError(err)
}

func (f *file) Write(p []byte) (int, exsys.Errno) {
	at, errno := f.Seek(0, io.SeekCurrent)
	if errno != 0 {
		return 0, errno
	}
	return f.write(len(p), at, func() (int, error) { return f.os.Write(p) })
}

func (f *file) Pwrite(p []byte, at int64) (int, exsys.Errno) {
	return f.write(len(p), at, func() (int, error) {
		n, err := unix.Pwrite(f.fd, p, at) // WriteAt refuses a file that is open for appending
		return max(0, n), err
	})
}

// write charges for the file's growth, holes included, before it happens.
func (f *file) write(length int, at int64, perform func() (int, error)) (int, exsys.Errno) {
	size, errno := f.writableSize()
	switch {
	case errno != 0 || length == 0:
		return 0, errno
	case f.IsAppend():
		at = size
	case at < 0 || at+int64(length) < 0:
		return 0, exsys.EINVAL
	}
	f.tree.charge(f.ino, max(0, at+int64(length)-size))
	n, err := perform()
	return n, f.checked(err)
}

func (f *file) Truncate(to int64) exsys.Errno {
	size, errno := f.writableSize()
	switch {
	case errno != 0:
		return errno
	case to < 0:
		return exsys.EINVAL
	}
	f.tree.charge(f.ino, to-size)
	return f.checked(f.os.Truncate(to))
}

func (f *file) writableSize() (int64, exsys.Errno) {
	if f.flags&(os.O_WRONLY|os.O_RDWR) == 0 {
		return 0, exsys.EBADF
	}
	stat, errno := f.Stat()
	return stat.Size, errno
}

// checked ends the run on a full disk, which a program might not notice.
func (f *file) checked(err error) exsys.Errno {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		f.tree.stop(wire.DiskFull, "")
	}
	return exsys.UnwrapOSError(err)
}

func (f *file) Close() exsys.Errno {
	if f.closed {
		return 0
	}
	f.closed = true
	delete(f.tree.files, f)
	if stat, errno := f.Stat(); errno == 0 && stat.Nlink == 0 {
		f.tree.unlinked(f.ino)
	}
	return f.checked(f.os.Close())
}
