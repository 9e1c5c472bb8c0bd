package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// inShell prepares a script whose $0 is the program.
func (h *home) inShell(script string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(h.t.Context(), "sh", append([]string{"-ec", script, h.binary}, args...)...)
	cmd.Env = h.env
	return cmd
}

func TestARelayedCommandDoesWhatItsOwnProcessWould(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.python("pass").exits(0)
	input := strings.Repeat("\x00\xff line\n", 50_000)
	for _, args := range [][]string{
		{"exec", "-c", "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); print(sys.argv[1:], file=sys.stderr); sys.exit(7)", "", "a b"},
		{"exec", "--lang", "wasi", "-c", "x"}, {"exec", "-c", "\xff"}, {"exec", "--help"}, {"exec", "--none"}, {"exec", "missing.py"},
		{"policy", "check", "--", "git push"}, {"policy"}, {"files", "search"},
	} {
		// A flag in front keeps a command from being relayed.
		relayed, own := h.feed(input, args...), h.feed(input, slices.Concat([]string{"--json=false"}, args)...)
		if relayed.stdout != own.stdout || relayed.stderr != own.stderr || relayed.code != own.code {
			t.Errorf("%q gave %d %.200q %q, want %d %.200q %q", args, relayed.code, relayed.stdout, relayed.stderr, own.code, own.stdout, own.stderr)
		}
	}
	h.feed("rm -rf notes", "policy", "check", "-").exits(0).says("ask", "Runs: rm -rf notes")
	for _, flag := range []string{"", "--json=false"} {
		succeeds(t, h.inShell(`! "$0" $1 exec -c 'import sys; sys.stdin.read()' </`, flag))
		contains(t, succeeds(t, h.inShell(`trap '' HUP; d=$(mktemp -d); mkfifo $d/in
"$0" $1 exec -c 'print("up", flush=True); print(input())' <$d/in >$d/out & exec 3>$d/in
until grep -q up $d/out; do sleep 0.05; done; kill -HUP $!; sleep 0.1; echo survived >&3; wait $!; cat $d/out; rm -r $d`, flag)), "survived")
	}
	h.env = append(h.env, "GODEBUG=inittrace=1")
	if trace := h.python("print(42)").exits(0).says("42", "init syscall").stderr; strings.Contains(trace, "init reflect") {
		t.Errorf("the command waited for libraries to initialise:\n%s", trace)
	}
}
