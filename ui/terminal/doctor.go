package terminal

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "doctor",
		Short:   "Check each part by using it",
		Example: "  factotum doctor",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			if a.log.terminal {
				a.log.line(faint, "Checking. The first time, this installs the sandboxes' runtimes.")
			}
			checks, err := a.client.Doctor(ctx)
			if err != nil {
				return err
			}
			return a.showChecks(orEmpty(checks), checks...)
		}),
	}
}

// showChecks reports value, and fails if any of the checks did.
func (a *app) showChecks(value any, checks ...api.Check) error {
	err := a.report(value, func() {
		styles := map[api.Health]style{api.Healthy: green, api.Degraded: yellow, api.Broken: red}
		for _, c := range checks {
			a.out.line(styles[c.Health], "%-8s %s: %s", c.Health, c.Name, c.Detail)
			if c.Fix != "" {
				a.out.line(plain, "%-8s %s", "", c.Fix)
			}
		}
	})
	if err == nil && slices.ContainsFunc(checks, func(c api.Check) bool { return c.Health == api.Broken }) {
		return exitFailed
	}
	return err
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  factotum version --json",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return a.report(map[string]string{"version": a.Version}, func() { a.out.line(plain, "factotum version %s", a.Version) })
		},
	}
}
