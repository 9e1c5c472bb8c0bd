package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func TestNoScheduledBackupGoesBeneathADiskThatIsNotMounted(t *testing.T) {
	t.Parallel()
	h, disk := newHome(t, nil), smallDisk(t, 16)
	h.feed(passphrase, "backup", "schedule", disk, "--passphrase-stdin").exits(0)
	if err := syscall.Unmount(disk, syscall.MNT_DETACH); err != nil {
		t.Fatal(err)
	}
	serveConsole(h, "127.0.0.1:0")
	var status api.Backups
	eventually(t, "it has tried", func() bool {
		status = decode[api.Backups](h.do("backup", "status", "--json").exits(0))
		return status.Last != nil || status.Failure != ""
	})
	contains(t, status.Failure, "no disk is mounted on "+disk)
}

func TestABackupHasWhatARunningServerKeepsButNotItsPackages(t *testing.T) {
	t.Parallel()
	h, fresh := newHome(t, scripted.Steps(use("app_request", args{"app": "visits", "method": "GET", "path": "/"}), say("Done."))), newHome(t, nil)
	// It saves its count only when it is told to stop.
	h.do("apps", "import", "--name", "visits", zipFile(t, map[string]string{
		"package.json": `{"scripts": {"start": "node web.js"}}`,
		"web.js": `const fs = require("fs"); let count = fs.existsSync("count") ? +fs.readFileSync("count", "utf8") : 0;
fs.mkdirSync("node_modules/made", { recursive: true });
process.on("SIGTERM", () => { fs.writeFileSync("count", "" + count); process.exit() });
require("http").createServer((_, response) => response.end("visit " + ++count)).listen(8000);`,
	})).exits(0)
	visit := func(at *home, want string) {
		at.run("Visit", "--mode", "full").ends(api.Done)
		contains(t, strings.Join(h.results(), ""), want)
	}
	visit(h, "visit 1")
	fresh.restore(h.backUp()).exits(0)
	if packages, _ := filepath.Glob(filepath.Join(fresh.dir, "state/apps/*/home/app/node_modules")); packages != nil {
		t.Errorf("%q came along", packages)
	}
	visit(fresh, "visit 2")
}
