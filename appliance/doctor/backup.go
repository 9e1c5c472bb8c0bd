package doctor

import (
	"fmt"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

// backups says when the last backup was, or that there is none.
func backups(status api.Backups) api.Check {
	const stale = 30 * 24 * time.Hour
	c := api.Check{Name: "backups", Health: api.Degraded, Detail: "there is none", Fix: "run `factotum backup FILE`, or `factotum backup schedule FOLDER`"}
	last := status.Last
	if last != nil {
		c.Detail = "the last was taken on " + last.Time.Local().Format(time.DateTime)
	}
	if status.Plan != nil {
		c.Detail, c.Fix = c.Detail+"; they are scheduled to "+status.Plan.Folder, "they are taken only while `factotum serve` runs"
	}
	switch {
	case status.Failure != "":
		c.Health, c.Detail = api.Broken, c.Detail+", and that fails: "+status.Failure
		c.Fix = "mount the disk, make the folder writable or free some space, and then run `factotum backup schedule FOLDER` again"
	case last == nil || status.Plan == nil && time.Since(last.Time) > stale || status.Plan != nil && time.Since(last.Time) > 2*status.Plan.Every:
	case len(last.Gaps) > 0:
		c.Detail, c.Fix = fmt.Sprintf("%s, and is incomplete: %s", c.Detail, last.Gaps[0]), "see `factotum backup status`"
	default:
		c.Health, c.Fix = api.Healthy, ""
	}
	return c
}
