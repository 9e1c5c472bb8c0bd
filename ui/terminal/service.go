package terminal

import (
	"context"

	"github.com/spf13/cobra"
)

// Service is the system's way to run `serve` from the owner's login on.
type Service interface {
	// Install returns once Factotum runs, with the file that it wrote and a link to log in with.
	Install(ctx context.Context, listen string) (file, link string, err error)
	// Uninstall returns the file that it removed, if there was one.
	Uninstall(ctx context.Context) (file string, err error)
}

func (a *app) serviceCommand() *cobra.Command {
	var listen string
	install := &cobra.Command{
		Use:   "install",
		Short: "Start Factotum now, and whenever you log in",
		Long: `Have systemd or launchd run 'factotum serve' now, and whenever you log in, with this
program, home and PATH. Run it again after an upgrade, or when one of those moves.`,
		Example: "  factotum service install",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, link, err := a.Service.Install(cmd.Context(), listen)
			if err != nil {
				return err
			}
			return a.report(map[string]string{"file": file, "link": link}, func() {
				a.log.line(plain, "Factotum is running, and starts when you log in (%s).", file)
				a.log.line(plain, "%s", aboutLink)
				a.out.line(plain, "%s", link)
			})
		},
	}
	listenFlag(install, &listen)
	return group(&cobra.Command{Use: "service", Short: "Start Factotum at login", Example: install.Example}, install, &cobra.Command{
		Use:     "uninstall",
		Short:   "Stop Factotum, and start it at login no more. Your data stays",
		Example: "  factotum service uninstall",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := a.Service.Uninstall(cmd.Context())
			if err != nil {
				return err
			}
			return a.report(map[string]string{"file": file}, func() {
				if file == "" {
					a.log.line(plain, "No service was installed.")
				} else {
					a.log.line(plain, "Factotum has stopped, and %s is removed.", file)
				}
			})
		},
	})
}
