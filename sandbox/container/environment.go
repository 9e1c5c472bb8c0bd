package container

import (
	"cmp"
	"slices"
	"strings"

	"github.com/factotum/factotum/runtimes/helper"
)

// environment adds to an image's variables those that send every installer to
// the task's home, the only lasting place that it can write to. Where a name
// comes twice, the later one holds.
func environment(image []string) []string {
	const home = "/home/task"
	path := ""
	for _, variable := range image {
		if value, ok := strings.CutPrefix(variable, "PATH="); ok {
			path = value
		}
	}
	// Without SHELL, or with a whole locale, bash takes a quarter longer to start.
	return slices.Concat([]string{"LC_CTYPE=C.UTF-8", "SHELL=/bin/bash"}, image, []string{
		"PATH=" + home + "/.local/bin:" + home + "/go/bin:" + home + "/.cargo/bin:" + cmp.Or(path, systemPath),
		"HOME=" + home, "USER=task", "TERM=dumb", "PAGER=cat", "NO_COLOR=1",
		"PYTHONPATH=" + helper.Folder, "NODE_OPTIONS=--require " + helper.Folder + "/fetch.js", "PYTHONDONTWRITEBYTECODE=1", "PYTHONUNBUFFERED=1", "MPLBACKEND=agg",
		"PIP_BREAK_SYSTEM_PACKAGES=1", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_PROGRESS_BAR=off",
		"npm_config_prefix=" + home + "/.local", "npm_config_update_notifier=false", "npm_config_fund=false", "npm_config_audit=false",
		"NODE_PATH=" + home + "/.local/lib/node_modules", "GEM_HOME=" + home + "/.local", "CARGO_HOME=" + home + "/.cargo", "GOPATH=" + home + "/go",
	})
}
