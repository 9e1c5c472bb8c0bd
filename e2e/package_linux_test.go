package e2e

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/sales"
	"github.com/factotum/factotum/examples/scripted"
)

// succeeds runs a program to its end, and returns what it printed.
func succeeds(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out[max(0, len(out)-6000):])
	}
	return string(out)
}

// buildPackage is `make package`.
func buildPackage(t *testing.T, dist string) string {
	succeeds(t, exec.Command("../images/package/build.sh", dist))
	made, _ := filepath.Glob(dist + "/*.deb")
	return made[0]
}

// through has a home's commands go through a script.
func (h *home) through(script string) {
	h.binary = filepath.Join(h.t.TempDir(), "factotum")
	if err := os.WriteFile(h.binary, []byte("#!/bin/bash\n"+script), 0o755); err != nil {
		h.t.Fatal(err)
	}
}

func TestThePackageWorksInACleanDebian(t *testing.T) {
	t.Parallel()
	needRoot(t)
	root := filepath.Join(t.TempDir(), "root")
	succeeds(t, exec.Command("mmdebstrap", "--variant=apt", "--customize-hook=upload "+buildPackage(t, t.TempDir())+" /tmp/factotum.deb",
		`--customize-hook=chroot "$1" apt-get install -y --no-install-recommends /tmp/factotum.deb`, "trixie", root))
	const own = "/var/tmp/owner"
	succeeds(t, exec.Command("chroot", root, "sh", "-ec", "for p in go npm node python3; do command -v $p && exit 1; done; install -d -o nobody "+own))

	h := newHome(t, nil)
	h.dir = root + own + "/.local/share/factotum"
	h.through(fmt.Sprintf(`exec unshare --mount sh -ec 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
exec chroot --userspec 65534:65534 "$0" env -i HOME=%s PATH=/usr/bin factotum "$@"' %s "$@"`, own, root))
	model := httptest.NewServer(scripted.Model(sales.Model))
	defer model.Close()
	h.do("provider", "set", "--base-url", model.URL, "--model", "scripted").exits(0)
	orders, cents := sales.CSV(500)
	h.write("sales.csv", string(orders))
	h.run(sales.Request).ends(api.Waiting)
	h.allow().ends(api.Done)
	contains(t, strings.ReplaceAll(h.read("report.md"), ",", ""), fmt.Sprintf("%d.%02d", cents["North"]/100, cents["North"]%100))
	h.do("undo").exits(0)
	h.holds("report.md", missing)
	h.do("doctor").exits(0).says("QuickJS ran", "apt install containerd")
	h.do("version").says("version 0.20")
	h.do("service", "install").exits(1).says("no service manager answers")
}

func TestVagrantTakesTheVagrantfile(t *testing.T) {
	t.Parallel()
	validate := exec.Command("vagrant", "validate", "--ignore-provider")
	validate.Env = append(os.Environ(), "VAGRANT_CWD=..", "VAGRANT_HOME="+t.TempDir(), "VAGRANT_DOTFILE_PATH="+t.TempDir(), "VAGRANT_CHECKPOINT_DISABLE=1")
	contains(t, succeeds(t, validate), "validated successfully")
}
