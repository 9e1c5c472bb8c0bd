package main

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/images"
)

const shellLine = "echo $((6 * 7))"

// containerBench has what the container's cases and their peers need. All run on the task image.
type containerBench struct {
	home          *home
	root, dir     string
	containerd    *exec.Cmd
	plain, secure *httptest.Server
}

func newContainerBench(homes *homes) (b *containerBench, err error) {
	cache, err := config.CacheDir()
	if err != nil {
		return nil, err
	}
	image, err := images.Store{CacheDir: cache, Progress: func(text string) { log.Print(text) }}.Prepare(context.Background(), "")
	if err != nil {
		return nil, err
	}
	b = &containerBench{root: images.Root(cache, image.ID), plain: httptest.NewServer(download()), secure: httptest.NewTLSServer(download())}
	if b.dir, err = os.MkdirTemp("", "factotum-bench"); err != nil {
		return nil, err
	}
	trusted := filepath.Join(b.dir, "root.pem")
	b.containerd = exec.Command("containerd", "--config", b.dir+"/config.toml", "--root", b.dir+"/root", "--state", b.dir+"/state", "--address", b.dir+"/socket")
	if err := errors.Join(
		write(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: b.secure.Certificate().Raw})), os.Setenv("SSL_CERT_FILE", trusted),
		write(b.dir+"/config.toml", []byte("version = 2\ndisabled_plugins = ['io.containerd.grpc.v1.cri', 'io.containerd.internal.v1.opt']\n")),
		b.containerd.Start(),
	); err != nil {
		return nil, err
	}
	if b.home, err = homes.add(2000); err != nil {
		return nil, err
	}
	sites := []string{b.plain.Listener.Addr().String(), b.secure.Listener.Addr().String()}
	// With a key in the vault, the proxy has something to look for.
	_, err = b.home.client.SetProvider(context.Background(), api.ProviderChange{BaseURL: b.plain.URL, Model: "none", Key: rand.Text() + rand.Text()})
	return b, errors.Join(err, config.Open(b.home.Home).Set("Security", map[string]any{"AllowedEndpoints": sites, "ReferenceSites": sites}))
}

// download serves 500 MB of noise.
func download() http.HandlerFunc {
	block := make([]byte, 1e6)
	_, _ = rand.Read(block)
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(500*len(block)))
		for range 500 {
			_, _ = w.Write(block)
		}
	}
}

func (b *containerBench) close() {
	_, _ = b.containerd.Process.Kill(), b.containerd.Wait()
	_ = os.RemoveAll(b.dir)
}

func (b *containerBench) comparisons() []comparison {
	const loop = `
import time
tools.run_shell(command="true")
start = time.perf_counter()
for _ in range(100):
    assert tools.run_shell(command="` + shellLine + `")["stdout"] == "42\n"
print((time.perf_counter() - start) / 100)`
	bwrap := command("42", "", "bwrap", "--unshare-all", "--ro-bind", b.root, "/", "--dev", "/dev", "--proc", "/proc", "bash", "-c", shellLine)
	ctr := command("42", "", "ctr", "--address", b.dir+"/socket", "run", "--rm", "--read-only", "--rootfs", b.root, "bench", "/bin/bash", "-c", shellLine)
	rows := []comparison{
		{"A command in a task's container, from a script", "bwrap", reported(func() ([]byte, error) { return b.home.run(api.Python, loop) }), bwrap, 2},
		{"A task of one command, warm pool, API", "ctr run", afterRest(b.home.exec(api.Shell, shellLine, "42")), afterRest(ctr), 4},
		{"A task of one command, warm pool, CLI", "ctr run", afterRest(b.home.command("42", "exec", "--lang", "shell", "-c", shellLine)), afterRest(ctr), 0},
	}
	const search = "bash -c 'TIMEFORMAT=%R; time grep -rc text f0 f1 >/dev/null' 2>&1"
	rows = append(rows, comparison{
		"grep -r in a container, 2,000 small files", "a plain folder", reported(func() ([]byte, error) { return b.home.run(api.Shell, search) }),
		reported(func() ([]byte, error) {
			cmd := exec.Command("sh", "-c", search)
			cmd.Dir = b.home.Workspace()
			return cmd.Output()
		}), 0,
	})
	for _, site := range []*httptest.Server{b.plain, b.secure} {
		scheme, _, _ := strings.Cut(site.URL, ":")
		curl := "curl -sSf -o /dev/null -w '%{time_total}' " + site.URL
		rows = append(rows, comparison{
			"500 MB through the proxy, " + strings.ToUpper(scheme), "curl, direct",
			reported(func() ([]byte, error) { return b.home.run(api.Shell, curl) }),
			reported(func() ([]byte, error) { return exec.Command("sh", "-c", curl+" --cacert $SSL_CERT_FILE").Output() }), 0.5,
		})
	}
	return rows
}

// reported is the job of a program that prints its own time in seconds.
func reported(run func() ([]byte, error)) job {
	return func() (time.Duration, error) {
		output, err := run()
		if err != nil {
			return 0, err
		}
		seconds, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
		return time.Duration(seconds * float64(time.Second)), err
	}
}

// afterRest leaves time for the pool to refill, or for a peer to tidy up.
func afterRest(run job) job {
	return func() (time.Duration, error) {
		time.Sleep(300 * time.Millisecond)
		return run()
	}
}

func (b *containerBench) reportMemory() error {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", b.home.serve.Process.Pid))
	if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
		kilobytes, _ := strconv.Atoi(string(peak[1]))
		fmt.Printf("\nThe broker that carried the downloads never held more than %d MiB.\n", kilobytes>>10)
	}
	return err
}
