package command_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

// marker is a forbidden program that only leaves a file behind.
const marker = "leavemark"

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// spell writes a word of letters with any mixture of quoting.
func spell(r *rand.Rand, word string) (spelled string) {
	for _, c := range word {
		spelled += fmt.Sprintf(pick(r, "%c", "%c", "%c", `\%c`, "'%c'", `"%c"`, `$'\x%x'`, `$'\%o'`, `$"%c"`, `%c""`, "%c\\\n"), c)
	}
	return spelled
}

// disguise returns a bash script that runs the marker, and says whether all of it can be read.
func disguise(r *rand.Rand) (script string, readable bool) {
	wrap := func(command string) string {
		for range r.IntN(3) {
			command = pick(r, "env ", "env A=1 ", "env -u B -- ", "nice ", "nice -n 1 ", "nohup ", "timeout 9 ", "timeout -s KILL --kill-after 1 9 ",
				"stdbuf -oL ", "setsid -w ", "flock -s lock ", "xargs ", "xargs -n 1 ", spell(r, "env")+" ", "/usr/bin/env ") + command
		}
		return pick(r, "", "", "command ", "A=1 ", "time ", "builtin command ") + command
	}
	script, readable = wrap(pick(r, "", "bin/", "./bin/../bin/")+spell(r, marker)+" a"), true
	switch r.IntN(6) {
	case 0:
		script = pick(r, "c=leave; ${c}mark", "{leavemark,a}", "for c in true leavemark; do $c; done", "set -- x leavemark; shift; \"$@\"",
			"c=(leavemark a); \"${c[@]}\"", "c='env leavemark'; $c", "find . -maxdepth 0 -exec leavemark {} +", "env -S 'leavemark a'",
			"git -c alias.m='!leavemark' m", "e=; $e leavemark", "bash -c '$1' _ leavemark", "c=true; for i in 1 2; do c=leavemark; $c; done")
	case 1:
		readable = false
		script = pick(r, "$(echo leavemark)", "bin/leavem?rk", "echo leavemark | sh", "c=kramevael; $(rev <<< $c)", "c=xleavemark; ${c#x}",
			"c=true; read c <<< leavemark; $c", "c=true; for i in 1 2; do $c; c=leavemark; done", "c=leavemark; d=c; ${!d}", "echo leavemark > s$$; . ./s$$",
			"c=true; : $((c=0)); ${c/0/leavemark}", "c=true; true && c=leavemark; $c", "c=true; unset c; ${c:-leavemark}", "echo leavemark | xargs env",
			"c=leavemark; while :; do c=true; c=leavemark; break; c=true; done; $c", "c=leavemark; c=true true; $c", "c=leavemark; false && c=true; $c")
	}
	for depth := range r.IntN(4) {
		if r.IntN(2) == 0 {
			script = fmt.Sprintf(pick(r, "( %s\n)", "{ %s\n}", "true && { %s\n}", "false || { %s\n}", "true | { %s\n}", "{ %s\n} & wait", ": $( %s\n)", `: "$( %s`+"\n)\"",
				"cat <( %s\n)", "if true; then %s\nfi", "until %s\ntrue; do :; done", "case a in a) %s\n;; esac", "x=$( %s\n)", ": ${u:-$( %s\n)}",
				fmt.Sprintf("f%d() { %%s\n}; f%[1]d", depth), "[[ $( %s\n) ]]", "true # '\n%s"), script)
			continue
		}
		switch r.IntN(3) {
		case 0:
			script = wrap(spell(r, "bash") + pick(r, " -c ", " +e -c ", " --norc -o pipefail -c -- ") + quote(script))
		case 1:
			script = fmt.Sprintf(pick(r, "eval %s", "bash <<< %s", "( trap %s EXIT )", "s=%s; eval \"$s\"", "bash -c 'eval \"$1\"' _ %s"), quote(script))
		default:
			script = fmt.Sprintf("bash <<'END%d'\n%s\nEND%[1]d", depth, script)
		}
	}
	return script, readable
}

func TestNoDisguiseOfAForbiddenCommandIsAllowed(t *testing.T) {
	f := newFixture(t, `{"Tools": {"Shell": {"Policy": {"Rules": [{"prefix": ["`+marker+`"], "decision": "forbidden"}]}}}}`)
	for seed := range uint64(10_000) {
		script, readable := disguise(rand.New(rand.NewPCG(seed, 0)))
		if d := f.decide(f.script(script), policy.Facts{}); d.Verdict == api.Allow || readable && d.Verdict != api.Refuse {
			t.Fatalf("seed %d: %s: %q\n%s", seed, d.Verdict, d.Reasons, script)
		}
	}
}

func TestEachDisguiseDoesRunItsCommandInBash(t *testing.T) {
	dir := t.TempDir()
	mark := filepath.Join(dir, "mark")
	must(t, os.Mkdir(filepath.Join(dir, "bin"), 0o755))
	must(t, os.WriteFile(filepath.Join(dir, "bin", marker), []byte("#!/bin/sh\n: > "+quote(mark)+"\n"), 0o755))
	for seed := range uint64(300) {
		script, _ := disguise(rand.New(rand.NewPCG(seed, 0)))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		bash := exec.CommandContext(ctx, "bash", "-c", script)
		bash.Dir, bash.Env = dir, []string{"HOME=" + dir, "PATH=" + filepath.Join(dir, "bin") + ":" + os.Getenv("PATH")}
		out, _ := bash.CombinedOutput()
		cancel()
		if os.Remove(mark) != nil {
			t.Fatalf("seed %d did not run the marker:\n%s\n%s", seed, script, out)
		}
	}
}
