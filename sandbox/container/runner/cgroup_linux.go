package runner

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

const cgroupRoot = "/sys/fs/cgroup"

// findCgroups returns how the paths of the containers' cgroups start. Without
// root, they need a unit that has Delegate=, and DelegateSubgroup=factotum.
func (r *runner) findCgroups() string {
	if !r.Rootless {
		return "/factotum/" + r.Home + "-"
	}
	own, _ := os.ReadFile("/proc/self/cgroup")
	unit, leaf := path.Split(strings.TrimPrefix(strings.TrimSpace(string(own)), "0::"))
	if leaf != "factotum" || os.WriteFile(cgroupRoot+unit+"cgroup.subtree_control", []byte("+memory +pids"), 0) != nil {
		return ""
	}
	return unit + r.Home + "-"
}

// removeEmptyCgroups removes all that outlasts a private containerd that was
// killed. The kernel refuses to remove a cgroup that is in use.
func (r *runner) removeEmptyCgroups() {
	if r.cgroups == "" {
		return
	}
	for _, hierarchy := range []string{cgroupRoot, cgroupRoot + "/*"} {
		stale, _ := filepath.Glob(hierarchy + r.cgroups + "*")
		for _, dir := range stale {
			_ = os.Remove(dir)
		}
	}
}
