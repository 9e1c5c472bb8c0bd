package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDoctorNamesTheCauseAndNoOtherRemedy(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.do("schedule", "add", "--every", "week", "--day", "monday", "Report").exits(0)
	jobs := filepath.Join(h.dir, "agent_file_system/PROACTIVE.md")
	writeFile(t, jobs, strings.ReplaceAll(readFile(t, jobs), "day: monday", "day: mondy"))
	h.set("Container", args{"Image": filepath.Join(h.dir, "absent.tar")})
	h.do("policy", "check", "--", "true").exits(0) // so those are the last good settings
	writeFile(t, filepath.Join(h.dir, "config.json"), "{,")
	if err := os.RemoveAll(h.path("")); err != nil {
		t.Fatal(err)
	}
	said := h.do("doctor").exits(1).says(
		"python: not tried, as the settings have a mistake", "workspace is missing", "correct Container.Image", "report cannot run", "mondy",
	)
	lacks(t, said.stdout, "prepare runtimes")
}
