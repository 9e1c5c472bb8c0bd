package worker

import (
	"io/fs"
	"syscall"

	exsys "github.com/tetratelabs/wazero/experimental/sys"
	"golang.org/x/sys/unix"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// jsEntry describes a file to JavaScript.
type jsEntry struct {
	Name     string  `json:"name"`
	Folder   bool    `json:"folder"`
	Link     bool    `json:"link"`
	Size     int64   `json:"size"`
	Modified float64 `json:"modified"` // in milliseconds
}

func newEntry(name string, mode fs.FileMode, size, modified int64) jsEntry {
	return jsEntry{name, mode.IsDir(), mode&fs.ModeSymlink != 0, size, float64(modified) / 1e6}
}

// fileCall gives JavaScript the tree that WASI gives to others. It fails with
// a string such as "ENOENT: no such file or directory".
func (j *javascript) fileCall(op, name string, a, b value) value {
	v, errno := j.fileOperation(&tree{host: j.host, base: "/"}, op, name, a, b)
	switch {
	case errno != 0:
		return j.throw(unix.ErrnoName(errno.Unwrap().(syscall.Errno)) + ": " + errno.Error()) //nolint:errorlint // it is never wrapped
	case v == 0:
		return j.undefined()
	}
	return v
}

func (j *javascript) fileOperation(t *tree, op, name string, a, b value) (value, exsys.Errno) {
	switch op {
	case "read":
		data, errno := j.readFile(t, name)
		return j.newBytes(data), errno
	case "write":
		return 0, writeFile(t, name, j.bytes(a), j.text(b))
	case "stat", "lstat":
		stat, errno := t.stat(name, map[string]wire.Op{"stat": wire.Stat, "lstat": wire.Lstat}[op])
		return j.newJSON(newEntry("", stat.Mode, stat.Size, stat.Mtim)), errno
	case "scandir":
		listed, errno := t.list(name)
		entries := []jsEntry{}
		for _, entry := range listed {
			entries = append(entries, newEntry(entry.Name, entry.Type, 0, 0))
		}
		return j.newJSON(entries), errno
	case "mkdir":
		return 0, t.Mkdir(name, 0)
	case "rmdir":
		return 0, t.Rmdir(name)
	case "unlink":
		return 0, t.Unlink(name)
	case "rename":
		return 0, t.Rename(name, j.text(a))
	}
	return 0, exsys.ENOSYS
}

func (j *javascript) readFile(t *tree, name string) (data []byte, _ exsys.Errno) {
	f, errno := t.OpenFile(name, exsys.O_RDONLY, 0)
	if errno != 0 {
		return nil, errno
	}
	defer f.Close()
	buffer := make([]byte, wire.Chunk)
	for int64(len(data)) <= j.job.Memory {
		n, errno := f.Read(buffer)
		if n == 0 {
			return data, errno
		}
		data = append(data, buffer[:n]...)
	}
	j.stop(wire.OutOfMemory, "")
	return nil, exsys.EIO
}

// writeFile takes Node's flags: "w" or "a", and "x" for a file that must be new.
func writeFile(t *tree, name string, data []byte, flag string) exsys.Errno {
	mode, known := map[string]exsys.Oflag{
		"w": exsys.O_TRUNC, "w+": exsys.O_TRUNC, "wx": exsys.O_EXCL,
		"a": exsys.O_APPEND, "a+": exsys.O_APPEND, "ax": exsys.O_EXCL,
	}[flag]
	if !known {
		return exsys.EINVAL
	}
	f, errno := t.OpenFile(name, exsys.O_WRONLY|exsys.O_CREAT|mode, 0)
	if errno != 0 {
		return errno
	}
	defer f.Close()
	_, errno = f.Write(data)
	return errno
}
