package worker

import (
	"io"
	"io/fs"

	exsys "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// folder is an open folder. It is listed only if the guest reads it.
type folder struct {
	exsys.UnimplementedFile
	tree   *tree
	name   string
	listed bool
	unread []exsys.Dirent
}

func (*folder) IsDir() (bool, exsys.Errno)     { return true, 0 }
func (*folder) Read([]byte) (int, exsys.Errno) { return 0, exsys.EISDIR }

func (f *folder) Stat() (sys.Stat_t, exsys.Errno) { return f.tree.Stat(f.name) }

func (f *folder) Ino() (sys.Inode, exsys.Errno) {
	stat, errno := f.Stat()
	return stat.Ino, errno
}

func (f *folder) Utimens(accessed, changed int64) exsys.Errno {
	return f.tree.Utimens(f.name, accessed, changed)
}

func (f *folder) Seek(offset position, whence int) (int64, exsys.Errno) {
	if offset != 0 || whence != io.SeekStart {
		return 0, exsys.EISDIR
	}
	f.listed = false
	return 0, 0
}

func (f *folder) Readdir(n int) (entries []exsys.Dirent, errno exsys.Errno) {
	if !f.listed {
		if f.unread, errno = f.tree.list(f.name); errno != 0 {
			return nil, errno
		}
		f.listed = true
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries, f.unread = f.unread[:n:n], f.unread[n:]
	return entries, 0
}

func (t *tree) list(name string) (entries []exsys.Dirent, _ exsys.Errno) {
	if fixed := fixedEntries(t.absolute(name)); fixed != nil {
		return fixed, 0
	}
	reply, errno := t.do(name, wire.Request{Op: wire.ReadDir})
	for _, entry := range reply.Entries {
		entries = append(entries, exsys.Dirent{Name: entry.Name, Type: fs.FileMode(entry.Type), Ino: entry.Ino})
	}
	return entries, errno
}
