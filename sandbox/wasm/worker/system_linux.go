package worker

import (
	"encoding/binary"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// heapMargin is what the compiler and Go's runtime may use besides a guest's memory.
const heapMargin = 1 << 30

// volunteer has the kernel kill a worker, not the broker, when memory runs out.
func volunteer() { _ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0) }

// limitHeap bounds what a module can make wazero allocate for it.
func limitHeap(guest int64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_DATA, &limit); err != nil {
		return err
	}
	limit.Cur = min(limit.Cur, uint64(guest)+heapMargin)
	return unix.Setrlimit(unix.RLIMIT_DATA, &limit)
}

func preferHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }

// pageMap finds the pages of a private file mapping that have been written to.
type pageMap struct {
	file    *os.File
	offset  int64
	entries []byte
	found   []int
	faults  int64 // of the process, when found was filled
}

// openPageMap returns nil unless the kernel is seen to count and report a write.
func openPageMap(region []byte) *pageMap {
	file, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return nil
	}
	size := os.Getpagesize()
	p := &pageMap{
		file: file, entries: make([]byte, len(region)/size*8),
		offset: int64(uintptr(unsafe.Pointer(&region[0]))) / int64(size) * 8,
	}
	before := pageFaults()
	region[0]++
	counted := pageFaults() > before
	found, err := p.private()
	region[0]--
	if err != nil || !counted || !slices.Equal(found, []int{0}) {
		file.Close()
		return nil
	}
	return p
}

func pageFaults() int64 {
	var usage unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_SELF, &usage); err != nil {
		panic(err) // it fails only for bad arguments
	}
	return usage.Minflt + usage.Majflt
}

// private lists the pages. Asking the kernel takes as long as a small run, and
// is needless unless there has been a fault, as the first write to a page is.
func (p *pageMap) private() ([]int, error) {
	const present, swapped, ofFile = 1 << 63, 1 << 62, 1 << 61
	faults := pageFaults()
	if faults == p.faults {
		return p.found, nil
	}
	if _, err := p.file.ReadAt(p.entries, p.offset); err != nil {
		return nil, err
	}
	p.found, p.faults = p.found[:0], faults
	for page := range len(p.entries) / 8 {
		if entry := binary.NativeEndian.Uint64(p.entries[page*8:]); entry&(present|swapped) != 0 && entry&ofFile == 0 {
			p.found = append(p.found, page)
		}
	}
	return p.found, nil
}
