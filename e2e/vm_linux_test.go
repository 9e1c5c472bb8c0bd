//go:build appliance

package e2e

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// vm is an emulated machine, and the home in it.
type vm struct {
	*home
	// login are the options by which ssh logs in.
	login []string
}

// largeDir returns a folder on a real disk, which any user can enter.
func largeDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/var/tmp", "factotum-vm")
	if err != nil || os.Chmod(dir, 0o755) != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// script runs a shell script in a folder of the host's, with arguments.
func script(t *testing.T, dir, text string, args ...string) string {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", text, "sh"}, args...)...)
	cmd.Dir = dir
	return succeeds(t, cmd)
}

func freePort(t *testing.T) int {
	s := newSite(t, nil)
	defer s.Close()
	return s.Listener.Addr().(*net.TCPAddr).Port
}

func enterVM(t *testing.T, user, key string, port int) *vm {
	v := &vm{home: newHome(t, nil), login: []string{
		"-F", "/dev/null", "-i", key, "-p", strconv.Itoa(port), "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null",
		"-o", "LogLevel=ERROR", "-o", "BatchMode=yes", "-o", "ConnectTimeout=60", user + "@127.0.0.1",
	}}
	v.through(fmt.Sprintf(`exec ssh %s factotum "$(printf '%%q ' "$@")"`, strings.Join(v.login, " ")))
	return v
}

func (v *vm) ssh(text string) *exec.Cmd { return exec.Command("ssh", append(v.login, text)...) }

// inside runs a script in the guest.
func (v *vm) inside(text string) string {
	v.t.Helper()
	return succeeds(v.t, v.ssh(text))
}

// await waits until a script succeeds in the guest.
func (v *vm) await(text string) {
	v.t.Helper()
	for deadline := time.Now().Add(15 * time.Minute); ; time.Sleep(3 * time.Second) {
		said, err := v.ssh(text).CombinedOutput()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			v.t.Fatalf("gave up waiting for %s: %v: %s", text, err, said)
		}
	}
}

// lend has servers of the host's answer at the same address in the guest, as the manual says to for a model.
func (v *vm) lend(servers ...*httptest.Server) {
	for _, s := range servers {
		address := s.Listener.Addr().(*net.TCPAddr)
		tunnel := exec.CommandContext(v.t.Context(), "ssh", append([]string{"-N", "-R", fmt.Sprintf("%d:%s", address.Port, address)}, v.login...)...)
		if err := tunnel.Start(); err != nil {
			v.t.Fatal(err)
		}
		go tunnel.Wait() //nolint:errcheck // it ends with the guest or the test
		v.await(fmt.Sprintf(": </dev/tcp/127.0.0.1/%d", address.Port))
	}
}

// project is a checkout that an ordinary user runs Vagrant in, as libvirt has no session for root.
type project struct {
	t   *testing.T
	dir string
	env []string
}

// newProject stands in for Debian's cloud image with one that is made here of the same packages.
func newProject(t *testing.T, env ...string) *project {
	p := &project{t: t, dir: largeDir(t)}
	source, _ := filepath.Abs("..")
	script(t, p.dir, `mkdir src site share .vagrant.d
git -C "$1" ls-files -z --cached --others --exclude-standard | tar -C "$1" --null -T - --ignore-failed-read -c | tar -C src -x
cp src/e2e/testdata/appliance/Vagrantfile .vagrant.d
echo from the host >share/a.txt
src/images/disk/debian.sh disk.raw 3 --include=cloud-init,cloud-guest-utils,fdisk,netplan.io
image=debian-13-generic-$(dpkg --print-architecture).tar.xz
tar --sparse --remove-files -I 'xz -0 -T0' -cf "site/$image" disk.raw
cd site; sha512sum "$image" >SHA512SUMS`, source)
	p.env = append(slices.Clip(env), "PATH=/usr/sbin:/usr/bin", "HOME="+p.dir, "USER=nobody", "VAGRANT_CHECKPOINT_DISABLE=1", "VAGRANT_DEFAULT_PROVIDER=libvirt",
		"FACTOTUM_DEBIAN_IMAGES=file://"+p.dir+"/site", "FACTOTUM_SHARE="+p.dir+"/share", "FACTOTUM_PACKAGE="+buildPackage(t, p.dir))
	if os.Getenv("FACTOTUM_BUILD_IMAGES") == "" {
		script(t, p.dir, `mkdir -p cache/images; "$1" prepare task-image browser-image | xargs cp -a -t cache/images
mke2fs -q -t ext4 -L cache -d cache cache.raw 5G; rm -r cache`, binary)
		p.env = append(p.env, "TEST_CACHE_DISK="+p.dir+"/cache.raw")
	}
	script(t, p.dir, "chown -R nobody .")
	t.Cleanup(func() { _ = p.command("destroy", "--force").Run() })
	return p
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.Command("vagrant", args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.dir+"/src", p.env, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	return cmd
}

func (p *project) vagrant(args ...string) string {
	p.t.Helper()
	began := time.Now()
	out := succeeds(p.t, p.command(args...))
	p.t.Logf("vagrant %s took %v", args[0], time.Since(began).Round(time.Second))
	return out
}
