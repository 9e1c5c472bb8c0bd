package worker

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	wasmPage   = 64 << 10
	addressed  = 4 << 30
	growthStep = 16 << 20
	// maxKept is how many changed bytes it is cheaper to copy back after each
	// run than to fault in again.
	maxKept = 2 << 20

	anonymous = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	readWrite = unix.PROT_READ | unix.PROT_WRITE
)

// memory is a guest's linear memory: a private mapping of the snapshot's image,
// if there is one, and after it whatever the run has grown.
type memory struct {
	space   []byte // all that a guest could address
	usable  uint64 // the length of space that is readable and writable
	size    uint64
	limit   uint64
	refused bool // the run asked for more than limit

	file  *os.File
	image []byte
	pages *pageMap // nil if the system cannot say which pages changed

	shrinking bool
}

func (m *memory) reserve() (err error) {
	m.space, err = unix.Mmap(-1, 0, addressed, unix.PROT_NONE, anonymous)
	return os.NewSyscallError("mmap", err)
}

// allow sets how much the next run may add to the image. The last page stays
// out of reach, because shrinking takes one more call to grow.
func (m *memory) allow(bytes int64) {
	m.limit, m.refused = min(uint64(len(m.image))+uint64(max(0, bytes)), addressed-wasmPage), false
}

// Reallocate implements experimental.LinearMemory.
func (m *memory) Reallocate(size uint64) []byte {
	if m.shrinking {
		size = uint64(len(m.image))
	}
	if size > m.limit || (size > m.usable && m.extend(size) != nil) {
		m.refused = true
		return nil
	}
	m.size = size
	return m.space[:size:size]
}

// Free implements experimental.LinearMemory. The memory lasts as long as the process.
func (m *memory) Free() {}

func (m *memory) extend(size uint64) error {
	end := min((size/growthStep+1)*growthStep, addressed)
	added := m.space[m.usable:end]
	if err := unix.Mprotect(added, readWrite); err != nil {
		return err
	}
	preferHugePages(added)
	m.usable = end
	return nil
}

// adopt makes the file the image.
func (m *memory) adopt(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if m.image, err = unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED); err != nil {
		return os.NewSyscallError("mmap", err)
	}
	m.file = file
	m.allow(0)
	if err := m.remap(); err != nil {
		return err
	}
	m.pages = openPageMap(m.space[:len(m.image)])
	return nil
}

// restore makes the memory equal to the image again. A page fault costs many
// times what copying the page does, so the few pages that small runs change
// are overwritten and kept.
func (m *memory) restore() error {
	if end := uint64(len(m.image)); m.usable > end {
		if err := mapOver(m.space[end:m.usable], unix.PROT_NONE, anonymous, -1); err != nil {
			return err
		}
	}
	m.usable = uint64(len(m.image))
	if m.pages == nil {
		return m.remap()
	}
	changed, err := m.pages.private()
	pageSize := os.Getpagesize()
	if err != nil || len(changed)*pageSize > maxKept {
		return m.remap()
	}
	for _, page := range changed {
		copy(m.space[page*pageSize:][:pageSize], m.image[page*pageSize:])
	}
	return nil
}

func (m *memory) remap() error {
	return mapOver(m.space[:len(m.image)], readWrite, unix.MAP_PRIVATE, int(m.file.Fd()))
}

func mapOver(region []byte, protection, flags, fd int) error {
	_, err := unix.MmapPtr(fd, 0, unsafe.Pointer(&region[0]), uintptr(len(region)), protection, flags|unix.MAP_FIXED)
	return os.NewSyscallError("mmap", err)
}
