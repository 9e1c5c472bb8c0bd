package e2e

import (
	"slices"
	"strings"
	"testing"
)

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
	h.env = append(h.env, "GODEBUG=inittrace=1")
	if trace := h.python("print(42)").exits(0).says("42", "init syscall").stderr; strings.Contains(trace, "init reflect") {
		t.Errorf("the command waited for libraries to initialise:\n%s", trace)
	}
}
