package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Fatal("this test needs root, which `make test` asks for")
	}
}

// inside starts a command that goes on running, and returns what marks its process.
func (h *home) inside() (marker string, wait func() outcome) {
	marker = fmt.Sprintf("%.8x", sha256.Sum256([]byte(h.dir)))
	// The client's command line has half of the marker.
	wait = h.start("exec -a "+marker+" sleep 500", "exec", "--json", "--lang", "shell", "-", marker[:8])
	eventually(h.t, "the command runs", func() bool { return len(running(marker+"\x00500")) > 0 })
	return marker + "\x00500", wait
}

func TestAPrivateContainerdEndsWithItsBroker(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	marker, wait := h.inside()
	runner := h.children("runner")
	if env := proc(runner[0], "environ"); len(runner) != 1 || strings.Count(env, "\x00") != 1 {
		t.Fatalf("runners %v, with the environment %q", runner, env)
	}
	h.killBroker()
	eventually(t, "all has ended", func() bool { return len(running(marker)) == 0 && proc(runner[0], "cmdline") == "" })
	contains(t, strings.Join(wait().ends(api.Failed).Failures, "\n"), "It was not run again")

	marker, wait = h.inside()
	_ = syscall.Kill(h.children("runner")[0], syscall.SIGKILL)
	contains(t, strings.Join(wait().ends(api.Failed).Failures, "\n"), "the container stopped")
	if len(running(marker)) > 0 {
		t.Fatal("the command outlived its runner")
	}
	h.sh("echo again").exits(0).says("again")
}

func TestARunningContainerdIsUsedAndLeftWithoutOrphans(t *testing.T) {
	t.Parallel()
	c, h := startContainerd(t), newHome(t, nil)
	h.env = append(h.env, "CONTAINERD_ADDRESS="+c.socket)
	marker, wait := h.inside()
	orphans := c.containers()
	if len(orphans) != 1 {
		t.Fatalf("containerd has %v", orphans)
	}
	runner := h.children("runner")[0]
	_ = syscall.Kill(runner, syscall.SIGSTOP) // so that it cannot clean up
	h.killBroker()
	_ = syscall.Kill(runner, syscall.SIGKILL)
	eventually(t, "the command has ended", func() bool { return len(running(marker)) == 0 })
	wait().ends(api.Failed)
	h.sh("echo again").exits(0).says("again")
	if slices.Contains(c.containers(), orphans[0]) {
		t.Fatal("the orphan is still there")
	}
	eventually(t, "one is kept warm", func() bool { return len(c.containers()) == 1 })
	h.do("stop").exits(0)
	eventually(t, "none is left", func() bool { return len(c.containers()) == 0 })
}

// unprivileged makes a home that of nobody. Its commands see an /etc that gives
// that user subordinate ids, and a cache that holds the task image.
func (h *home) unprivileged() {
	const nobody = 65534
	needRoot(h.t)
	root, err := taskImage()
	if err != nil {
		h.t.Fatal(err)
	}
	h.killBroker()
	dir := h.t.TempDir()
	image := filepath.Join(dir, "cache/factotum/images", filepath.Base(filepath.Dir(root)))
	for _, name := range []string{"subuid", "subgid"} {
		writeFile(h.t, filepath.Join(dir, "etc", name), "nobody:2000000:65536\n")
	}
	writeFile(h.t, image+"/image.json", "{}")
	writeFile(h.t, dir+"/as-nobody", fmt.Sprintf(`#!/bin/sh
exec unshare --mount sh -ec '
mount -t overlay -o lowerdir=%[1]s/etc:/etc overlay /etc
mount -t tmpfs tmpfs %[1]s/dev; mknod -m 666 %[1]s/dev/fuse c 10 229; mount --bind %[1]s/dev/fuse /dev/fuse # the mode that udev gives it
mount --bind %[2]s %[3]s/root
mount --bind %[4]s %[1]s/factotum
exec setpriv --reuid %[5]d --regid %[5]d --clear-groups %[1]s/factotum "$@"' sh "$@"`, dir, root, image, h.binary, nobody))
	h.binary, h.env = dir+"/as-nobody", append(h.env, "HOME="+dir, "XDG_CACHE_HOME="+dir+"/cache")
	// WebAssembly's Python is copied, as that user cannot reach this one's cache.
	cache := filepath.Dir(filepath.Dir(filepath.Dir(root)))
	handOver := exec.Command("sh", "-ec", `mkdir "$1/root" "$2/dev"; touch "$2/factotum"; chmod +x "$2/as-nobody"; chmod 711 "$2/.."
cp -r "$5/runtimes" "$2/cache/factotum"; chown -R "$4:$4" "$2" "$3"`, "sh", image, dir, h.dir, strconv.Itoa(nobody), cache)
	if out, err := handOver.CombinedOutput(); err != nil {
		h.t.Fatalf("%v: %s", err, out)
	}
}

func TestRootlessContainersHaveTheSameWallsAndLimits(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(say("Hello.")))
	h.unprivileged()
	h.shJSON("mkdir a; echo made > a/file; mv a b; cat /proc/self/uid_map").ends(api.Waiting)
	h.allow().ends(api.Done)
	h.holds("b/file", "made\n")
	contains(t, proc(h.children("runner")[0], "cmdline"), "--map-auto")
	nothingInside(t, h)
	runaways(t, h)
}
