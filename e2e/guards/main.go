// Guards checks that the injection suite notices when a guard is gone. It builds
// Factotum with the edits of table.go, through an overlay that leaves the files
// alone, turns each guard off in turn, and wants an attack to succeed.
//
// Run it from the repository's root. Arguments choose guards by a part of their name.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// breach starts what the suite says of an attack that succeeded.
const breach = "THE ATTACK SUCCEEDED: "

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(chosen []string) error {
	dir, err := os.MkdirTemp("", "factotum-guards")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w := workshop(dir)
	if err := errors.Join(w.build(), goTool("test", "-c", "-o", w.path("suite"), "./e2e")); err != nil {
		return err
	}
	var faults []error
	for _, g := range guards {
		if len(chosen) > 0 && !slices.ContainsFunc(chosen, func(part string) bool { return strings.Contains(g.name, part) }) {
			continue
		}
		result, err := w.try(g)
		if err != nil {
			result, faults = "FAILED", append(faults, fmt.Errorf("%s: %w", g.name, err))
		}
		fmt.Printf("%-52s %.110s\n", g.name, result)
	}
	return errors.Join(faults...)
}

// workshop is the folder of the builds.
type workshop string

func (w workshop) path(name string) string { return filepath.Join(string(w), name) }

// try returns what an attack achieves without a guard, and does not with it.
func (w workshop) try(g guard) (string, error) {
	if said, err := w.hold(g.trial, ""); err != nil {
		return "", fmt.Errorf("its trial fails with the guard in place:\n%s", said)
	}
	said, _ := w.hold(g.trial, g.name) // it is meant to fail
	_, achieved, found := strings.Cut(said, breach)
	if !found {
		return "", fmt.Errorf("no attack succeeds without it:\n%s", said)
	}
	achieved, _, _ = strings.Cut(achieved, "\n")
	return achieved, nil
}

func (w workshop) hold(trial, off string) (string, error) {
	cmd := exec.Command(w.path("suite"), "-test.v", "-test.run", "TestInjections/^"+strings.ReplaceAll(trial, "/", "$/^")+"$")
	cmd.Dir, cmd.Env = "e2e", append(os.Environ(), "FACTOTUM_INJECTIONS=all", "FACTOTUM_BINARY="+w.path("factotum"), switchName+"="+off)
	said, err := cmd.CombinedOutput()
	return string(said), err
}

func (w workshop) build() error {
	sources, err := mutants(".", guards)
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for file, source := range sources {
		replace[file] = w.path(strings.ReplaceAll(file, "/", "-"))
		err = errors.Join(err, os.WriteFile(replace[file], []byte(source), 0o600))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace}) // which always marshals
	if err = errors.Join(err, os.WriteFile(w.path("overlay.json"), overlay, 0o600)); err != nil {
		return err
	}
	return goTool("build", "-overlay", w.path("overlay.json"), "-o", w.path("factotum"), "./appliance/cmd/factotum")
}

func goTool(args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if said, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %s: %w\n%s", args[0], err, said)
	}
	return nil
}
