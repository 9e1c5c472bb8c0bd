package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/sandbox/container"
)

const (
	noCgroups = "it has no cgroups: memory is sampled five times a second instead of capped, " +
		"and the limit on processes rests on RLIMIT_NPROC"
	rootCosts = "Factotum runs as root, so a container's user is the host's root, without capabilities"
)

// shell runs a command in a container, unless its image would have to be made first.
func (d Doctor) shell(ctx context.Context) api.Check {
	engine, err := container.Find()
	if err != nil {
		return api.Check{
			Name: "shell", Health: api.Degraded, Detail: fmt.Sprintf("%v, so tasks cannot run shell commands, and hooks block", err),
			Fix: "use Linux with /dev/fuse, and run: apt install containerd runc uidmap mmdebstrap",
		}
	}
	fix := "containers need user namespaces, and without root a range for your user in /etc/subuid and /etc/subgid"
	if engine.Service != "" {
		fix = "see `sudo journalctl -u 'factotum-runner*'`, and provision the appliance again"
	}
	check := d.image(engine)
	if check.Health == api.Healthy {
		check = d.run(ctx, api.Shell, "echo a command", fix)
	}
	check.Detail = fmt.Sprintf("using %v, %s", engine, check.Detail)
	switch {
	case !engine.Rootless:
		check.Detail += "; " + rootCosts
	case check.Health == api.Healthy && d.Pool.Cgroups():
		check.Detail += "; cgroups limit it"
	case check.Health == api.Healthy:
		check.Detail += "; " + noCgroups
	}
	return check
}

func (d Doctor) image(engine container.Engine) api.Check {
	settings, _ := d.Config.Current()
	if _, err := d.Pool.Images.Ready(settings.Container.Image); err == nil {
		return api.Check{Health: api.Healthy}
	}
	if archive := settings.Container.Image; filepath.IsAbs(archive) {
		if _, err := os.Stat(archive); err != nil {
			return verdict("shell", "", err, "correct Container.Image in the settings")
		}
	}
	fix := "the first command prepares it, in a few minutes: factotum exec --lang shell -c true"
	if engine.Service != "" {
		fix = "run `sudo factotum-firewall open factotum prepare`"
	} else if _, err := exec.LookPath("mmdebstrap"); err != nil && settings.Container.Image == "" {
		fix = "install what builds it (apt install mmdebstrap uidmap); then " + fix
	}
	return api.Check{Name: "shell", Health: api.Degraded, Detail: "no command was tried, as the image is not ready", Fix: fix}
}
