package mount

import (
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"github.com/factotum/factotum/appliance/workspace"
)

// Server answers the kernel's requests for one mount.
type Server struct{ fs *fileSystem }

// Serve starts serving a draft on a descriptor of /dev/fuse, which it takes
// over. The descriptor must be blocking and already mounted, best with
// nosuid, nodev and "rootmode=40000,allow_other,default_permissions".
func Serve(fuseFD int, d *workspace.Draft, o Options) (*Server, error) {
	fs := newFileSystem(d, o)
	kernel, err := fuse.NewServer(fs, fmt.Sprint("/dev/fd/", fuseFD), &fuse.MountOptions{
		MaxWrite: 1 << 20, MaxBackground: 12, DisableXAttrs: true,
		// Otherwise a file is copied into the draft just before it is emptied, and
		// the kernel asks before each chown for setuid bits, which the draft drops.
		ExtraCapabilities: fuse.CAP_ATOMIC_O_TRUNC | fuse.CAP_HANDLE_KILLPRIV,
		DisableSplice:     true,
		Logger:            log.New(io.Discard, "", 0),
	})
	if err != nil {
		return nil, fmt.Errorf("the draft cannot be served: %w", err)
	}
	go kernel.Serve()
	return &Server{fs}, nil
}

// Refresh makes programs see what has changed other than through the mount: by
// the owner, through the Draft or in the blacklist. Call it before each command.
func (s *Server) Refresh() { s.fs.refresh() }

// Close cuts the mount off from the draft: once it returns, no program can
// change the draft this way. The descriptor is closed when the mount is gone.
func (s *Server) Close() error { return s.fs.close() }

// fileSystem is the table of what the kernel knows. All else is the draft's.
type fileSystem struct {
	fuse.RawFileSystem
	draft   *workspace.Draft
	options Options
	kernel  *fuse.Server
	root    fileID // the workspace's

	// refreshing keeps one Refresh from returning while another still has news to tell.
	refreshing sync.Mutex

	mu       sync.Mutex
	closed   bool
	lastID   uint64
	nodes    map[uint64]*node
	listings map[uint64]*listing
	leased   map[*node]bool    // folders with a lease on some name
	numbers  map[fileID]uint64 // inode numbers that copies and hard links have taken over
	absences int               // leases on names that do not exist
	opened   int               // nodes with a file
}

func newFileSystem(d *workspace.Draft, o Options) *fileSystem {
	if o.Read == nil {
		o.Read = func(string) {}
	}
	if o.Listed == nil {
		o.Listed = func() {}
	}
	fs := &fileSystem{
		RawFileSystem: fuse.NewDefaultRawFileSystem(), draft: d, options: o, lastID: fuse.FUSE_ROOT_ID,
		nodes: map[uint64]*node{}, listings: map[uint64]*listing{}, leased: map[*node]bool{}, numbers: map[fileID]uint64{},
	}
	root := &node{id: fuse.FUSE_ROOT_ID, ino: fuse.FUSE_ROOT_ID}
	if info, err := d.Lstat("."); err == nil {
		root.told, fs.root = stampOf(info), idOf(info)
	}
	fs.nodes[root.id] = root
	return fs
}

func (fs *fileSystem) Init(kernel *fuse.Server) { fs.kernel = kernel }

func (fs *fileSystem) OnUnmount() { _ = fs.close() }

func (fs *fileSystem) close() (err error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for _, n := range fs.nodes {
		err = errors.Join(err, fs.shut(n))
	}
	fs.closed, fs.nodes, fs.listings, fs.leased = true, nil, nil, nil
	return err
}

// on answers a request about a node, under the lock.
func (fs *fileSystem) on(id uint64, do func(*node) error) fuse.Status {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	n := fs.nodes[id]
	switch {
	case fs.closed:
		return fuse.Status(syscall.ENOTCONN)
	case n == nil:
		return fuse.Status(syscall.ESTALE)
	}
	return status(do(n))
}

// in answers a request about a name in a folder.
func (fs *fileSystem) in(id uint64, base string, do func(folder *node, name string) error) fuse.Status {
	return fs.on(id, func(folder *node) error {
		name, err := folder.child(base)
		if err != nil {
			return err
		}
		return do(folder, name)
	})
}

func status(err error) fuse.Status {
	errno, ok := errors.AsType[syscall.Errno](err)
	switch {
	case err == nil:
		return fuse.OK
	case !ok:
		return fuse.EIO
	case errno == syscall.EDQUOT: // more programs know what a full disk means
		return fuse.Status(syscall.ENOSPC)
	}
	return fuse.Status(errno)
}

func (fs *fileSystem) StatFs(_ <-chan struct{}, _ *fuse.InHeader, out *fuse.StatfsOut) fuse.Status {
	const block = 4096
	room, quota := fs.draft.Space()
	all, free := uint64(quota/block), uint64(room/block)
	*out = fuse.StatfsOut{Blocks: all, Bfree: free, Bavail: free, Files: all, Ffree: free, Bsize: block, Frsize: block, NameLen: 255}
	return fuse.OK
}
