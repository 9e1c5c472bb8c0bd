package terminal

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) auditCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "audit",
		Short:   "Read and verify the log of every verdict and action",
		Example: "  factotum audit list | tail\n  factotum audit verify",
	}, &cobra.Command{
		Use:     "list",
		Short:   "Print the log, oldest first, one entry a line",
		Example: `  factotum audit list --json | jq 'select(.verdict == "refuse")'`,
		Args:    takes(0, 0),
		RunE:    a.connected(a.listAudit),
	}, &cobra.Command{
		Use:     "verify",
		Short:   "Check that the log has not been altered",
		Example: "  factotum audit verify",
		Args:    takes(0, 0),
		RunE:    a.connected(a.verifyAudit),
	})
}

func (a *app) listAudit(ctx context.Context, _ []string) error {
	for e, err := range a.client.Audit(ctx) {
		if err != nil {
			return err
		}
		err := a.report(e, func() {
			what := e.Tool
			if e.Summary != "" {
				what += ": " + e.Summary
			}
			if len(e.Reasons) > 0 {
				what += " (" + strings.Join(e.Reasons, "; ") + ")"
			}
			result := cmp.Or(string(e.Verdict), string(e.Outcome), "-")
			a.out.line(plain, "%-5d %s  %-14s  %-7s  %-9s  %s", e.Seq, clock(e.Time), cmp.Or(e.Task, "-"), e.Caller, result, what)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) verifyAudit(ctx context.Context, _ []string) error {
	report, err := a.client.VerifyAudit(ctx)
	if err != nil {
		return err
	}
	err = a.report(report, func() {
		if report.Intact {
			a.out.line(green, "The log is intact. Entries: %d.", report.Entries)
		} else {
			a.out.line(red, "The log is not intact: %s.", report.Problem)
		}
	})
	if err == nil && !report.Intact {
		return exitFailed
	}
	return err
}
