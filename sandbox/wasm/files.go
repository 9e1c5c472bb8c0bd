package wasm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	exsys "github.com/tetratelabs/wazero/experimental/sys"
	"github.com/tetratelabs/wazero/sys"

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

const (
	maxEntries = 100_000
	maxName    = 4096
	openFlags  = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREATE | os.O_EXCL | os.O_TRUNC
)

// serveFile performs an operation on a name. Most failures are the program's to
// handle, but a full disk ends the run, so that it cannot pass unnoticed.
func (s *session) serveFile(request wire.Request) error {
	if request.Op < wire.Open || request.Op > wire.Chtimes {
		return s.explain(fmt.Errorf("%w: request %d", wire.ErrMalformed, request.Op))
	}
	var (
		reply wire.Reply
		file  *os.File
		err   = s.checkNames(request)
	)
	if err == nil && request.Op == wire.Open {
		if file, err = s.open(request.Name, int(request.Number)&openFlags); err == nil {
			defer file.Close()
		}
	} else if err == nil {
		reply, err = s.operate(request)
	}
	switch {
	case errors.Is(err, syscall.EDQUOT):
		return faultError(s.job.Limits, wire.OutOfRoom, "")
	case errors.Is(err, syscall.ENOSPC):
		return errDiskFull
	case s.entries > maxEntries:
		return errEntries
	case err != nil:
		errno, _ := errors.AsType[syscall.Errno](err)
		return s.send(wire.Reply{Errno: uint16(cmp.Or(errno, syscall.EIO))}, nil)
	}
	return s.send(reply, file)
}

func (s *session) checkNames(request wire.Request) error {
	switch {
	case s.job.Files == nil:
		return syscall.ENOENT
	case len(request.Name) > maxName || len(request.Other) > maxName:
		return syscall.ENAMETOOLONG
	case !validName(request.Name), request.Op == wire.Rename && !validName(request.Other):
		return syscall.EINVAL
	}
	return nil
}

// validName is fs.ValidPath for names in any encoding.
func validName(name string) bool {
	return name == "." || !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "" || part == "." || part == ".." || strings.Contains(part, "\x00")
	})
}

func (s *session) open(name string, flag int) (*os.File, error) {
	made := 0
	if flag&os.O_CREATE != 0 {
		if _, err := s.job.Files.Stat(name); err != nil {
			made = 1
		}
	}
	file, err := s.job.Files.OpenFile(name, flag, 0o644)
	return file, s.count(made, err)
}

func (s *session) operate(request wire.Request) (reply wire.Reply, err error) {
	files, name := s.job.Files, request.Name
	switch request.Op {
	case wire.Stat:
		return statReply(files.Stat(name))
	case wire.Lstat:
		return statReply(files.Lstat(name))
	case wire.ReadDir:
		return listReply(files.ReadDir(name))
	case wire.Readlink:
		target, err := files.Readlink(name)
		return wire.Reply{Data: []byte(target)}, err
	case wire.Mkdir:
		return reply, s.count(1, files.Mkdir(name, 0o755))
	case wire.Symlink:
		return reply, s.count(1, files.Symlink(request.Other, name))
	case wire.Remove:
		return reply, s.count(-1, files.Remove(name))
	case wire.Rename:
		return reply, files.Rename(name, request.Other)
	default:
		return reply, files.Chtimes(name, fileTime(request.Times[0]), fileTime(request.Times[1]))
	}
}

func (s *session) count(entries int, err error) error {
	if err == nil {
		s.entries += entries
	}
	return err
}

func statReply(info fs.FileInfo, err error) (wire.Reply, error) {
	if err != nil {
		return wire.Reply{}, err
	}
	return wire.Reply{Stat: sys.NewStat_t(info)}, nil
}

func listReply(entries []fs.DirEntry, err error) (reply wire.Reply, _ error) {
	for _, entry := range entries {
		listed := wire.Entry{Name: entry.Name(), Type: uint32(entry.Type())}
		// Given no inode, the C library would ask for each entry by itself.
		if info, err := entry.Info(); err == nil {
			listed.Ino = sys.NewStat_t(info).Ino
		}
		reply.Entries = append(reply.Entries, listed)
	}
	return reply, err
}

func fileTime(nanoseconds int64) time.Time {
	if nanoseconds == exsys.UTIME_OMIT {
		return time.Time{}
	}
	return time.Unix(0, nanoseconds)
}
