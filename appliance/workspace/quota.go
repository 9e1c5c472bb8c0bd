package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// entryCost is what a file, link or folder counts for besides its content, so
// that empty files cannot use up the disk either.
const entryCost = 4 << 10

// usage is the size of a draft and its scratch. It is a running count, put
// right from time to time, since programs write to open files directly.
type usage struct {
	bytes int64
	// until is when to measure again. It keeps measuring to a twentieth of the time.
	until time.Time
	// held is the size of deleted files that are still open.
	held int64
}

// Room returns how many more bytes the draft and the scratch may take.
func (d *Draft) Room() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.measure()
	return d.room()
}

// Space returns a quick estimate of Room, and the quota.
func (d *Draft) Space() (room, quota int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.roughRoom(), d.w.quota()
}

// Spend counts bytes that the caller is about to add to a file that it has
// open, or fails if they would pass the quota.
func (d *Draft) Spend(size int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.spend(size)
}

// Hold counts bytes in deleted files that the caller keeps open, and which
// measuring cannot find. A negative size gives them back.
func (d *Draft) Hold(size int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.usage.held = max(0, d.usage.held+size)
}

func (d *Draft) room() int64 { return max(0, d.w.quota()-d.usage.bytes-d.usage.held) }

func (d *Draft) roughRoom() int64 {
	if time.Now().After(d.usage.until) {
		d.measure()
	}
	return d.room()
}

func (d *Draft) measure() {
	d.usage.bytes = 0
	if !d.written {
		return
	}
	start := time.Now()
	for _, top := range []string{".", "/", d.scratch} {
		size, err := d.sizeBelow(top)
		// A container can lock a folder of its scratch, or nest one too deeply to read.
		if top == d.scratch && errors.Is(err, fs.ErrPermission) {
			nolink.Unlock(d.own(top))
			size, err = d.sizeBelow(top)
		}
		if top == d.scratch && err != nil {
			size = d.w.quota()
		}
		d.usage.bytes += size
	}
	d.usage.until = time.Now().Add(20 * time.Since(start))
}

func (d *Draft) sizeBelow(top string) (size int64, err error) {
	err = d.walkOwn(top, func(key string, _ fs.DirEntry) error {
		info, err := nolink.Lstat(d.own(key))
		if nolink.Missing(err) {
			return nil
		}
		size += entryCost + sizeOf(info)
		return err
	})
	return size, err
}

// afford fails if size more bytes would pass the quota.
func (d *Draft) afford(size int64) error {
	if size > 0 && size > d.roughRoom() {
		if d.measure(); size > d.room() {
			return d.overQuota()
		}
	}
	return nil
}

func (d *Draft) spend(size int64) error {
	err := d.afford(size)
	if err == nil {
		d.usage.bytes += size
	}
	return err
}

func (d *Draft) overQuota() error {
	return refusal{syscall.EDQUOT, fmt.Sprintf("the task's draft and scratch would pass their limit of %d MiB (Limits.DraftMiB)", d.w.quota()>>20)}
}

func sizeOf(info fs.FileInfo) int64 {
	if info == nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

// cost is what an entry counts for now.
func cost(e entry) int64 {
	if !e.owned {
		return 0
	}
	return entryCost + sizeOf(e.info)
}

// growth is what it would add to make an entry the task's own, with a size.
func growth(e entry, size int64) int64 { return entryCost + size - cost(e) }
