package terminal

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) policyCommand() *cobra.Command {
	const example = `  factotum policy check -- 'cd docs && rm -rf old'`
	check := &cobra.Command{
		Use:   "check -- SCRIPT",
		Short: "Say whether a shell script would ask, and run nothing",
		Long: `Say whether a shell script would be allowed, ask or be refused in a task's
container, taking the files that it names to be yours. Nothing runs, and the
exit status is 0 whatever the verdict.

Several arguments are joined with spaces, as eval joins them. With - as SCRIPT,
it is read from stdin.`,
		Example: example + "\n  factotum policy check --json -- \"$(cat build.sh)\"",
		Args:    takes(1, -1),
		RunE: a.connected(func(ctx context.Context, args []string) error {
			script := strings.Join(args, " ")
			if script == "-" {
				data, err := readAll(a.in)
				if err != nil {
					return err
				}
				script = string(data)
			}
			check, err := a.client.CheckCommand(ctx, script)
			if err != nil {
				return err
			}
			return a.report(check, func() { showCheck(a.out, check) })
		}),
	}
	return group(&cobra.Command{Use: "policy", Short: "Try the command policy", Example: example}, check)
}

func showCheck(s *screen, check api.CommandCheck) {
	s.line(map[api.Verdict]style{api.Allow: green, api.Ask: yellow, api.Refuse: red}[check.Verdict], "%s", check.Verdict)
	for _, reason := range check.Reasons {
		s.line(plain, "  Why: %s", reason)
	}
	for _, words := range check.Commands {
		for i, word := range words {
			if word == "" || strings.ContainsAny(word, " \t\n\"'") {
				words[i] = strconv.Quote(word)
			}
		}
		s.line(plain, "  Runs: %s", strings.Join(words, " "))
	}
}
