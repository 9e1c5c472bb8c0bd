package machine

import (
	"fmt"
	"syscall"
	"time"

	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/sandbox/container"
)

// watchDisk stops a container whose scratch passes the quota. The draft counts
// each write to /workspace, but programs write to /tmp and their home directly.
// The scratch is measured only while the disk is filling, so that a task can
// still delete what is too much.
func watchDisk(c *container.Container, d *workspace.Draft, scratch string) {
	before := free(scratch)
	for tick := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-c.Done():
			return
		case <-tick:
		}
		now := free(scratch)
		if now < before {
			if room, quota := d.Space(); room == 0 {
				c.Stop(fmt.Errorf("the task's draft and scratch passed their limit of %d MiB (Limits.DraftMiB)", quota>>20))
			}
		}
		before = now
	}
}

func free(path string) uint64 {
	var disk syscall.Statfs_t
	_ = syscall.Statfs(path, &disk)
	return disk.Bfree
}
