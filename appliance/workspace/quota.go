package workspace

import (
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// usage is the size of a draft and its scratch. Programs write to their files
// directly, so only measuring tells it.
type usage struct {
	bytes int64
	// until is how long bytes may stand in for a new measurement. Without it,
	// writing many files would take quadratic time.
	until time.Time
}

// Room returns how many more bytes the draft and the scratch may take.
func (d *Draft) Room() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.measure()
	return d.room()
}

func (d *Draft) room() int64 { return max(0, d.w.quota()-d.usage.bytes) }

func (d *Draft) roughRoom() int64 {
	if time.Now().After(d.usage.until) {
		d.measure()
	}
	return d.room()
}

func (d *Draft) measure() {
	d.usage = usage{}
	if !d.written {
		return
	}
	start, count := time.Now(), 0
	for _, top := range []string{".", "/", d.scratch} {
		// What cannot be read was not written by the task.
		_ = d.walkOwn(top, func(key string, _ fs.DirEntry) error {
			if info, err := nolink.Lstat(d.own(key)); err == nil {
				d.usage.bytes += sizeOf(info)
			}
			count++
			return nil
		})
	}
	if count > 64 {
		d.usage.until = time.Now().Add(20 * time.Since(start))
	}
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

func ownSize(e entry) int64 {
	if !e.owned {
		return 0
	}
	return sizeOf(e.info)
}
