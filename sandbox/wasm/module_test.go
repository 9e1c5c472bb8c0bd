package wasm

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/sandbox"
)

func TestGoProgramRunsAsAModule(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "module.wasm")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-buildvcs=false", "-o", binary, "./testdata/module")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	program, err := os.ReadFile(binary)
	must(t, err)
	cached := compiledModules(t)

	r := newTrial(t, sandbox.WASI, string(program)).write(t, "in.txt", "stored")
	r.Name, r.Args, r.Stdin = "module", []string{"shout", "in.txt"}, strings.NewReader("typed ")
	r.run().fails(t, 5, "No such file")
	if got, _ := os.ReadFile(filepath.Join(r.dir, "out.txt")); string(got) != "TYPED STORED" || r.stdout.String() != "<nil> <nil>\n" {
		t.Errorf("wrote %q, printed %q", got, &r.stdout)
	}
	r.Args, r.Limits.Memory = []string{"hoard"}, 64<<20
	r.run().stops(t, "Limits.RunMemoryMiB")
	if now := compiledModules(t); !slices.Equal(now, cached) {
		t.Errorf("the cache went from %v to %v", cached, now)
	}
}

func compiledModules(t *testing.T) []string {
	names, err := fs.Glob(os.DirFS(cacheDir), "wasm/wazero-*/*")
	if err != nil || len(names) == 0 {
		t.Fatal("no compiled interpreters", err)
	}
	return names
}

// command returns a module whose _start has the given code, with extra sections before its exports.
func command(sections, code string) string {
	section := func(id byte, body string) string { return string([]byte{id, byte(len(body))}) + body }
	return "\x00asm\x01\x00\x00\x00" + section(1, "\x01\x60\x00\x00") + section(3, "\x01\x00") + sections +
		section(7, "\x01\x06_start\x00\x00") + section(10, section(1, "\x00"+code+"\x0b"))
}

func TestBadModulesGetAClearError(t *testing.T) {
	t.Parallel()
	newTrial(t, sandbox.WASI, command("", "")).run().prints(t, "")
	for program, want := range map[string]string{
		"#!/bin/sh":               "not a WASI",
		"\x00asm\x01\x00\x00\x00": "no _start",
		command("", "\x00"):       "crashed: \"wasm error: unreachable",
		command("", "\x10\x00"):   "recursion is too deep",
		// A memory of 2 GiB from the start.
		command("\x05\x05\x01\x00\x80\x80\x02", ""): "Limits.RunMemoryMiB",
		// A table that grows by 2^28 entries.
		command("\x04\x04\x01\x70\x00\x00", "\xd0\x70\x41\x80\x80\x80\x80\x01\xfc\x0f\x00\x1a"): "Limits.RunMemoryMiB",
	} {
		newTrial(t, sandbox.WASI, program).run().stops(t, want)
	}
}
