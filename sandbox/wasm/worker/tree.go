package worker

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"

	"github.com/tetratelabs/wazero"
	exsys "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/experimental/sysfs"
	"github.com/tetratelabs/wazero/sys"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// The folders that lead to the job's files.
const (
	workspace = "/workspace"
	scratch   = "/tmp"
)

// tree is the guest's file system, seen from base.
type tree struct {
	exsys.UnimplementedFS
	*host
	base string
}

func (h *host) mount(config wazero.FSConfig, base, at string) wazero.FSConfig {
	return config.(sysfs.FSConfig).WithSysFSMount(&tree{host: h, base: base}, at)
}

func (t *tree) absolute(name string) string { return path.Join(t.base, name) }

// resolve returns the name that the broker knows a path by.
func (t *tree) resolve(name string) (string, exsys.Errno) {
	if len(name) > 4096 {
		return "", exsys.ENAMETOOLONG
	}
	name = t.absolute(name) + "/"
	if rest, ok := strings.CutPrefix(name, workspace+"/"); ok && !t.started.IsZero() {
		return path.Clean(rest), 0
	}
	if rest, ok := strings.CutPrefix(name, scratch+"/"); ok && t.job.Scratch != "" {
		return path.Join(t.job.Scratch, rest), 0
	}
	return "", exsys.ENOENT
}

// do sends a request about a path.
func (t *tree) do(name string, request wire.Request) (reply wire.Reply, errno exsys.Errno) {
	if request.Name, errno = t.resolve(name); errno != 0 {
		return reply, errno
	}
	reply = t.ask(request)
	return reply, toErrno(syscall.Errno(reply.Errno))
}

func toErrno(errno syscall.Errno) exsys.Errno {
	if errno == syscall.EXDEV || errno == syscall.EBUSY { // wazero has no word for these
		return exsys.EPERM
	}
	return exsys.UnwrapOSError(errno)
}

func (t *tree) Stat(name string) (sys.Stat_t, exsys.Errno)  { return t.stat(name, wire.Stat) }
func (t *tree) Lstat(name string) (sys.Stat_t, exsys.Errno) { return t.stat(name, wire.Lstat) }

func (t *tree) stat(name string, op wire.Op) (sys.Stat_t, exsys.Errno) {
	if mode, ok := fixedMode(t.absolute(name)); ok {
		return sys.Stat_t{Mode: mode, Nlink: 1}, 0
	}
	if t.started.IsZero() && t.absolute(name) == workspace { // Python enters it as it boots
		return sys.Stat_t{Mode: fs.ModeDir}, 0
	}
	reply, errno := t.do(name, wire.Request{Op: op})
	return reply.Stat, errno
}

func (t *tree) OpenFile(name string, flag exsys.Oflag, _ fs.FileMode) (exsys.File, exsys.Errno) {
	writes := flag&(exsys.O_RDWR|exsys.O_WRONLY) != 0
	if flag&exsys.O_NOFOLLOW != 0 {
		if stat, errno := t.Lstat(name); errno == 0 && stat.Mode&fs.ModeSymlink != 0 {
			return nil, exsys.ELOOP
		}
	}
	_, fixed := fixedMode(t.absolute(name))
	if !fixed && flag&exsys.O_DIRECTORY == 0 && !strings.HasSuffix(name, "/") {
		if f, errno := t.openRegular(name, osFlags(flag)); errno == 0 {
			return f, 0
		} else if errno != exsys.EISDIR {
			return nil, errno
		}
	}
	switch stat, errno := t.Stat(name); {
	case errno != 0:
		return nil, errno
	case fixed && !stat.Mode.IsDir():
		return t.openDevice(t.absolute(name)), 0
	case !stat.Mode.IsDir():
		return nil, exsys.ENOTDIR
	case writes:
		return nil, exsys.EISDIR
	}
	return &folder{tree: t, name: name}, 0
}

func osFlags(flag exsys.Oflag) (flags int) {
	for from, to := range map[exsys.Oflag]int{
		exsys.O_RDWR: os.O_RDWR, exsys.O_WRONLY: os.O_WRONLY, exsys.O_APPEND: os.O_APPEND,
		exsys.O_CREAT: os.O_CREATE, exsys.O_EXCL: os.O_EXCL, exsys.O_TRUNC: os.O_TRUNC,
	} {
		if flag&from != 0 {
			flags |= to
		}
	}
	return flags
}

func (t *tree) Mkdir(name string, _ fs.FileMode) exsys.Errno {
	if _, fixed := fixedMode(t.absolute(name)); fixed {
		return exsys.EEXIST
	}
	if _, errno := t.resolve(name); errno == exsys.ENOENT {
		return exsys.EROFS
	}
	_, errno := t.do(name, wire.Request{Op: wire.Mkdir})
	return errno
}

func (t *tree) Rmdir(name string) exsys.Errno  { return t.remove(name, true) }
func (t *tree) Unlink(name string) exsys.Errno { return t.remove(name, false) }

func (t *tree) remove(name string, wantFolder bool) exsys.Errno {
	stat, errno := t.Lstat(name)
	switch {
	case errno != 0:
		return errno
	case (wantFolder || strings.HasSuffix(name, "/")) && !stat.Mode.IsDir():
		return exsys.ENOTDIR
	case !wantFolder && stat.Mode.IsDir():
		return exsys.EISDIR
	}
	if _, errno = t.do(name, wire.Request{Op: wire.Remove}); errno == 0 {
		t.unlinked(stat.Ino)
	}
	return errno
}

func (t *tree) Rename(from, to string) exsys.Errno {
	target, errno := t.resolve(to)
	if errno != 0 {
		return errno
	}
	replaced, missing := t.Lstat(to)
	if _, errno = t.do(from, wire.Request{Op: wire.Rename, Other: target}); errno != 0 || missing != 0 {
		return errno
	}
	if now, errno := t.Lstat(to); errno == 0 && now.Ino != replaced.Ino {
		t.unlinked(replaced.Ino)
	}
	return 0
}

func (t *tree) Symlink(target, name string) exsys.Errno {
	if len(target) > 4096 {
		return exsys.ENAMETOOLONG
	}
	_, errno := t.do(name, wire.Request{Op: wire.Symlink, Other: target})
	return errno
}

func (t *tree) Readlink(name string) (string, exsys.Errno) {
	if _, fixed := fixedMode(t.absolute(name)); fixed {
		return "", exsys.EINVAL
	}
	reply, errno := t.do(name, wire.Request{Op: wire.Readlink})
	return string(reply.Data), errno
}

func (t *tree) Utimens(name string, accessed, changed int64) exsys.Errno {
	_, errno := t.do(name, wire.Request{Op: wire.Chtimes, Times: [2]int64{accessed, changed}})
	return errno
}
