package doctor

import (
	"fmt"
	"syscall"

	"github.com/factotum/factotum/appliance/api"
)

func (d Doctor) disk() api.Check {
	const little = 2 << 30 // an image takes over half of that
	var disk syscall.Statfs_t
	err := syscall.Statfs(d.Home.State(), &disk)
	free := disk.Bavail * uint64(disk.Bsize)
	check := verdict("disk", fmt.Sprintf("%.1f GiB are free", float64(free)/(1<<30)), err, "check that the home's disk is there")
	if err == nil && free < little {
		check.Health, check.Fix = api.Degraded, "free some space: on a full disk, tasks stop"
	}
	return check
}
