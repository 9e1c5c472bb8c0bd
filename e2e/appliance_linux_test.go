//go:build appliance

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

// hostFromGuest is the host's loopback, as QEMU and VirtualBox show it to a guest.
const hostFromGuest = "10.0.2.2"

func loginLink(t *testing.T, printed string) *url.URL {
	t.Helper()
	link, err := url.Parse(regexp.MustCompile(`http://127\S+/login\?token=\w+`).FindString(printed))
	if err != nil || link.Host == "" {
		t.Fatalf("no link to log in with:\n%s", printed)
	}
	return link
}

func consoleAnswers(port int) bool {
	client := http.Client{Timeout: 15 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d/healthz", port))
	return err == nil && resp.Body.Close() == nil
}

func TestApplianceFromVagrantUp(t *testing.T) {
	needRoot(t)
	ssh, console, card := freePort(t), freePort(t), freePort(t)
	p := newProject(t, "TZ=Asia/Tokyo", fmt.Sprint("TEST_SSH_PORT=", ssh), fmt.Sprint("FACTOTUM_PORT=", console), fmt.Sprintf("TEST_HOST_FORWARD=tcp:127.0.0.1:%d-:%d", card, console))
	printed := p.vagrant("up")
	contains(t, printed, "cgroups limit it", "Chromium printed a page", "in the time zone Asia/Tokyo")
	v := enterVM(t, "vagrant", p.dir+"/src/.vagrant/machines/default/libvirt/private_key", ssh)

	model := httptest.NewServer(scripted.Steps(
		use("run_python", args{"code": "import sys; open('made.txt', 'w').write(sys.platform)"}), sh("echo ' and' $(hostname) >>made.txt"), say("Made it.")))
	defer model.Close()
	g := newGoogle(t)
	v.lend(model, g.Server)
	v.feed(plantedKey, "provider", "set", "--base-url", model.URL, "--model", "scripted", "--key-stdin").exits(0)

	b := logIn(t, startChromium(t), loginLink(t, printed))
	b.slowly()
	b.send("Make a file")
	b.status("Waiting for you")
	b.sees("wasi and task")
	b.photograph("appliance-review")
	b.click("Apply")
	b.status("Done")
	b.open("apps")
	b.click("Habit tracker")
	b.app().add("Add habit", "Name", "Read")
	b.app().sees("Read")
	v.signIn(clientSecret+"\n", func(link string, _ io.Writer) { contains(t, surf(t, link, true), "Factotum is connected") },
		"gmail", "--base-url", g.URL, "--client-id", "mine", "--client-secret-stdin")

	if consoleAnswers(card) {
		t.Error("the console answers on the guest's network card")
	}
	v.isHardened()
	v.sharesOnlyWhatWasNamed()
	v.startsAtLogin()
	v.inside("echo a long passphrase | factotum backup --passphrase-stdin - >backup.age")

	for _, step := range []string{"reload", "provision"} {
		printed = p.vagrant(step)
		v.lend(model, g.Server)
		b.visit(loginLink(t, printed).String())
		b.open("apps")
		b.sees("Habit")
		v.hasEverything()
	}
	v.inside(`sudo systemctl stop factotum && sudo rm -r /var/lib/factotum/home &&
(echo a long passphrase; cat backup.age) | factotum restore --passphrase-stdin - && sudo systemctl start factotum`)
	v.hasEverything()
}

// slowly allows for an emulated machine.
func (b *consoleTab) slowly() {
	const patience = 300_000
	b.SetDefaultTimeout(patience)
	b.expect = playwright.NewPlaywrightAssertions(patience)
}

func (v *vm) hasEverything() {
	v.t.Helper()
	v.sh("cat made.txt").exits(0).says("wasi and task")
	v.do("tasks", "list").says("Make a file")
	v.do("apps", "call", "habits", "by_habit", `{"today": "2027-01-01"}`).exits(0).says("Read")
	v.do("doctor").exits(0).says("the chain is intact", "it answers, as me@example.com", "ok       provider")
}

func (v *vm) isHardened() {
	t := v.t
	outside := newSite(t, nil)
	dial := fmt.Sprintf("timeout 20 bash -c ': >/dev/tcp/%s/%d'", hostFromGuest, outside.Listener.Addr().(*net.TCPAddr).Port)
	v.inside(fmt.Sprintf("sudo -u factotum %s && ! %[1]s && ! sudo %[1]s && sudo factotum-firewall open %[1]s && ! sudo %[1]s", dial))

	// A container is kept warm after this one, so the runner is there to be looked at.
	v.sh("true").exits(0)
	contains(t, v.inside(`grep -E '^(CapBnd|NoNewPrivs|Seccomp):' /proc/$(systemctl show -P MainPID factotum)/status | xargs`),
		"CapBnd: 0000000000000000 NoNewPrivs: 1 Seccomp: 2")
	if users := v.inside("ps -o user= -C containerd,factotum | sort -u"); users != "factotum\n" {
		t.Errorf("Factotum runs as %q", users)
	}
	seen := v.inside(`runner=/proc/$(pgrep -xo containerd); sudo ls $runner/root/var/lib/factotum/home/state; sudo awk 'NR > 2 {print $1}' $runner/net/dev`)
	if seen != "apps\nlo:\n" {
		t.Errorf("of the state and the network, the runner sees %q", seen)
	}
	contains(t, v.inside("cat /sys/fs/cgroup/system.slice/*runner.slice/*/*-*/memory.max"), "2147483648")

	v.inside("sudo systemctl kill -s KILL factotum")
	v.sh("echo back").exits(0).says("back")

	v.feed(api.HostPhrase+"\n", "host-mode", "on").exits(0)
	// It is a program of its own, so that reading the command finds none of this.
	v.inside(`printf '#!/bin/sh\nid -un; ls /var/lib/factotum/home/state 2>&1; true' >/srv/factotum/try && chmod +x /srv/factotum/try`)
	v.hostScript("/srv/factotum/try").exits(3)
	v.do("approvals", "allow", v.request().ID).exits(0).says("factotum", "Permission denied")
	v.do("host-mode", "off").exits(0)
}

func (v *vm) sharesOnlyWhatWasNamed() {
	v.inside("test ! -e /vagrant && ! sudo touch /srv/share/b.txt && echo handed over >/srv/factotum/c.txt")
	v.do("folders", "add", "/srv/share").exits(0)
	v.sh("cat /workspace/.folders/share/a.txt").exits(0).says("from the host")
	v.do("doc", "read", "/srv/factotum/c.txt").exits(0).says("handed over")
}

// startsAtLogin tries the package as an ordinary user would, beside the appliance's own service.
func (v *vm) startsAtLogin() {
	const own = `FACTOTUM_HOME="$HOME/a 100% \"odd\" home" /usr/bin/factotum `
	contains(v.t, v.inside(own+"service install --listen 127.0.0.1:9000"), "http://127.0.0.1:9000/login?token=")
	v.inside("sudo systemctl restart user@$UID")
	v.await(": </dev/tcp/127.0.0.1/9000")
	contains(v.t, v.inside(own+"login"), ":9000/login")
	v.inside(own + "service uninstall && ! (: </dev/tcp/127.0.0.1/9000)")
	v.do("service", "install").exits(1).says("starts at boot")
}

func TestApplianceFromADiskImage(t *testing.T) {
	needRoot(t)
	dir, ssh, console := largeDir(t), freePort(t), freePort(t)
	t.Setenv("FACTOTUM_PORT", fmt.Sprint(console))
	t.Setenv("FACTOTUM_FORWARD_FROM", hostFromGuest) // as under VirtualBox
	script(t, "..", `ssh-keygen -q -t ed25519 -N '' -f "$1/key"
images/disk/appliance.sh "$1/disk.qcow2" "$2" "$1/key.pub" $("$3" prepare task-image browser-image)`, dir, buildPackage(t, dir), binary)
	qemu := exec.CommandContext(t.Context(), "qemu-system-x86_64", strings.Fields(fmt.Sprintf(
		"-cpu Nehalem -smp 2 -m 4096 -display none -bios /usr/share/ovmf/OVMF.fd -drive file=%s/disk.qcow2,if=virtio"+
			" -nic user,model=virtio,hostfwd=tcp:127.0.0.1:%d-:22,hostfwd=tcp:127.0.0.1:%d-:%[3]d", dir, ssh, console))...)
	if err := qemu.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = qemu.Wait() })
	v := enterVM(t, "owner", dir+"/key", ssh)
	v.await("systemctl is-active factotum")
	contains(t, v.inside("factotum doctor"), "CPython", "cgroups limit it", "Chromium printed a page")
	logIn(t, startChromium(t), loginLink(t, v.do("login").stdout)).sees("model")

	v.inside("sudo sed -i s/=" + hostFromGuest + "/=10.0.2.9/ /etc/factotum/network && sudo factotum-firewall load")
	if consoleAnswers(console) {
		t.Error("the console answers an address that is not the hypervisor's")
	}
}
