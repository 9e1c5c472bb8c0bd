package terminal

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) auditCommand() *cobra.Command {
	var filter api.AuditFilter
	list := &cobra.Command{
		Use:     "list",
		Short:   "Print the log, oldest first, one entry a line",
		Example: "  factotum audit list --verdict refuse --since 2027-03-01\n  factotum audit list --destination github.com --json",
		Args:    takes(0, 0),
		RunE:    a.connected(func(ctx context.Context, _ []string) error { return a.listAudit(ctx, filter) }),
	}
	wordFlag(list, &filter.Verdict, "verdict", "only those verdicts, each with its outcome", api.Allow, api.Ask, api.Refuse)
	wordFlag(list, &filter.Caller, "caller", "only what that caller did",
		api.ByOwner, api.ByAgent, api.BySubagent, api.BySandbox, api.ByProxy, api.BySchedule, api.ByApp, api.ByGuest, api.ByBroker)
	wordFlag(list, &filter.Effect, "effect", "only calls with that effect",
		api.Read, api.Write, api.Compute, api.Operate, api.Tell, api.Think, api.Locate, api.Search, api.Browse, api.Type,
		api.Fetch, api.Organise, api.Send, api.Pay, api.Apply, api.Amend, api.Host, api.Control)
	flags := list.Flags()
	flags.StringVar(&filter.Tool, "tool", "", "only the entries of the tool with this `NAME`")
	flags.StringVar(&filter.Task, "task", "", "only the entries of the task with this `ID`")
	flags.StringVar(&filter.Destination, "destination", "", "only calls to this `HOST` or repository")
	flags.StringVar(&filter.Text, "text", "", "only entries that hold these `WORDS`, in any letter case")
	flags.StringVar(&filter.Since, "since", "", "only from this `DATE` on, such as 2027-03-01, or from a time in RFC 3339")
	flags.StringVar(&filter.Until, "until", "", "only up to and including this `DATE` or time")
	return group(&cobra.Command{
		Use:     "audit",
		Short:   "Read and verify the log of every verdict and action",
		Example: "  factotum audit list | tail\n  factotum audit verify",
	}, list, &cobra.Command{
		Use:     "verify",
		Short:   "Check that the log has not been altered",
		Example: "  factotum audit verify",
		Args:    takes(0, 0),
		RunE:    a.connected(a.verifyAudit),
	})
}

func (a *app) listAudit(ctx context.Context, filter api.AuditFilter) error {
	for e, err := range a.client.AuditMatching(ctx, filter) {
		if err != nil {
			return err
		}
		err := a.report(e, func() {
			if e.Ending != nil {
				e.Summary = cmp.Or(e.Summary, e.Ending.Summary)
			}
			what := e.Tool
			if e.Summary != "" {
				what += ": " + e.Summary
			}
			if len(e.Reasons) > 0 {
				what += " (" + strings.Join(e.Reasons, "; ") + ")"
			}
			if e.Ending != nil {
				what += " → " + cmp.Or(string(e.Ending.Outcome), string(api.Refused))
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
