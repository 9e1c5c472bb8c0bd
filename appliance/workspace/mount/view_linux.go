package mount

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path"
	"strings"
	"syscall"

	gofs "github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"
)

// ServeView serves a view on a descriptor as Serve takes it, until it is
// unmounted. The kernel is told to remember nothing, so it is always current.
func ServeView(fuseFD int, v View) error {
	options := &gofs.Options{MountOptions: fuse.MountOptions{
		DisableXAttrs: true, DisableSplice: true, DisableReadDirPlus: true, Logger: log.New(io.Discard, "", 0),
	}}
	kernel, err := fuse.NewServer(gofs.NewNodeFS(&sight{view: &v, name: "."}, options), fmt.Sprint("/dev/fd/", fuseFD), &options.MountOptions)
	if err != nil {
		return fmt.Errorf("the draft cannot be served: %w", err)
	}
	go kernel.Serve()
	return nil
}

// sight is one name in a view.
type sight struct {
	gofs.Inode
	view *View
	name string
}

func errno(err error) syscall.Errno { return syscall.Errno(status(err)) }

func (v *View) stat(name string, out *fuse.Attr) error {
	if data, ok := v.Pinned[name]; ok {
		*out = fuse.Attr{Mode: syscall.S_IFREG | 0o555, Size: uint64(len(data)), Nlink: 1}
		return nil
	}
	pinned, sealed := len(v.pinnedIn(name)) > 0, v.seals(name)
	var info os.FileInfo
	err := error(syscall.ENOENT)
	if !sealed {
		info, err = v.Draft.Lstat(name)
	}
	switch {
	case pinned && (err != nil || !info.IsDir()):
		*out = fuse.Attr{Mode: syscall.S_IFDIR | 0o555, Nlink: 1}
	case err != nil:
		return err
	default:
		out.FromStat(info.Sys().(*syscall.Stat_t))
		out.Owner = fuse.Owner{}
	}
	return nil
}

func (v *View) seals(name string) bool {
	return name == v.Sealed || strings.HasPrefix(name, v.Sealed+"/")
}

// pinnedIn returns the entries of a folder that are pinned files, or lead to some.
func (v *View) pinnedIn(folder string) map[string]uint32 {
	entries := map[string]uint32{}
	for name := range v.Pinned {
		if rest, ok := strings.CutPrefix(name, folder+"/"); ok || folder == "." {
			base, _, deeper := strings.Cut(rest, "/")
			entries[base] = map[bool]uint32{true: syscall.S_IFDIR, false: syscall.S_IFREG}[deeper]
		}
	}
	return entries
}

func (s *sight) Getattr(_ context.Context, _ gofs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	return errno(s.view.stat(s.name, &out.Attr))
}

func (s *sight) Lookup(ctx context.Context, base string, out *fuse.EntryOut) (*gofs.Inode, syscall.Errno) {
	name := path.Join(s.name, base)
	if err := s.view.stat(name, &out.Attr); err != nil {
		return nil, errno(err)
	}
	kind := out.Mode & syscall.S_IFMT
	if known := s.GetChild(base); known != nil && known.Mode() == kind {
		return known, 0
	}
	return s.NewInode(ctx, &sight{view: s.view, name: name}, gofs.StableAttr{Mode: kind}), 0
}

func (s *sight) Readdir(context.Context) (gofs.DirStream, syscall.Errno) {
	pinned := s.view.pinnedIn(s.name)
	var list []fuse.DirEntry
	for base, kind := range pinned {
		list = append(list, fuse.DirEntry{Name: base, Mode: kind})
	}
	if s.view.seals(s.name) {
		return gofs.NewListDirStream(list), 0
	}
	entries, err := s.view.Draft.ReadDir(s.name)
	if err != nil && len(list) == 0 {
		return nil, errno(err)
	}
	kinds := map[os.FileMode]uint32{0: syscall.S_IFREG, os.ModeDir: syscall.S_IFDIR, os.ModeSymlink: syscall.S_IFLNK}
	for _, e := range entries {
		if pinned[e.Name()] == 0 && kinds[e.Type()] != 0 {
			list = append(list, fuse.DirEntry{Name: e.Name(), Mode: kinds[e.Type()]})
		}
	}
	return gofs.NewListDirStream(list), 0
}

func (s *sight) Readlink(context.Context) ([]byte, syscall.Errno) {
	target, err := s.view.Draft.Readlink(s.name)
	return []byte(target), errno(err)
}

func (s *sight) Open(_ context.Context, flags uint32) (gofs.FileHandle, uint32, syscall.Errno) {
	if flags&(syscall.O_ACCMODE|syscall.O_TRUNC) != syscall.O_RDONLY {
		return nil, 0, syscall.EROFS
	}
	return nil, 0, 0
}

// Read opens the file each time, so that no program can use up the broker's descriptors.
func (s *sight) Read(_ context.Context, _ gofs.FileHandle, into []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	if data, ok := s.view.Pinned[s.name]; ok {
		return fuse.ReadResultData(into[:copy(into, data[min(offset, int64(len(data))):])]), 0
	}
	f, err := s.view.Draft.OpenFile(s.name, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, errno(err)
	}
	defer f.Close()
	n, err := f.ReadAt(into, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errno(err)
	}
	return fuse.ReadResultData(into[:n]), 0
}

// The library refuses all other changes, but these would seem to succeed.

func (*sight) Setattr(context.Context, gofs.FileHandle, *fuse.SetAttrIn, *fuse.AttrOut) syscall.Errno {
	return syscall.EROFS
}
func (*sight) Unlink(context.Context, string) syscall.Errno { return syscall.EROFS }
func (*sight) Rmdir(context.Context, string) syscall.Errno  { return syscall.EROFS }
