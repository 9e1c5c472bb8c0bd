package terminal

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"
)

const aboutLink = "This link logs you in once; `factotum login` makes another."

func (a *app) serveCommand() *cobra.Command {
	var listen, appsListen string
	var open bool
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run Factotum with its web console, and print a login link",
		Example: "  factotum serve --open\n  factotum serve --listen 127.0.0.1:9000",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, restore := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer restore()
			context.AfterFunc(ctx, restore) // so that a second signal need not wait
			return a.Serve(ctx, listen, appsListen, func(link string) {
				a.log.line(plain, "Factotum is running. %s", aboutLink)
				if err := a.showLink(link, open); err != nil {
					a.log.line(red, "factotum: %v", err)
				}
			})
		},
	}
	listenFlag(cmd, &listen)
	cmd.Flags().StringVar(&appsListen, "apps-listen", "", "the apps' loopback `ADDRESS`; by default the next port or, if that is taken, any")
	openFlag(cmd, &open)
	return cmd
}

func (a *app) loginCommand() *cobra.Command {
	var open bool
	cmd := &cobra.Command{
		Use:     "login",
		Short:   "Print a new one-time link to the running console",
		Example: "  factotum login --open",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			link, err := a.client.LoginLink(ctx)
			if err != nil {
				return err
			}
			return a.showLink(link, open)
		}),
	}
	openFlag(cmd, &open)
	return cmd
}

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop the background broker",
		Long: `Stop the broker that other commands start in the background. Code that is running
is cut short; tasks and requests go on with the next command. 'factotum serve'
ends with Ctrl-C instead.`,
		Example: "  factotum stop",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			info, err := a.client.Retire(ctx)
			if err != nil {
				return err
			}
			return a.report(info, func() { a.log.line(plain, "The background broker has stopped.") })
		}),
	}
}

func listenFlag(cmd *cobra.Command, listen *string) {
	cmd.Flags().StringVar(listen, "listen", "127.0.0.1:7878", "the console's loopback `ADDRESS`")
}

func openFlag(cmd *cobra.Command, open *bool) {
	cmd.Flags().BoolVar(open, "open", false, "also open the link in a browser, if there is a desktop")
}

func (a *app) showLink(link string, open bool) error {
	if open {
		if err := browse(link); err != nil {
			a.log.line(yellow, "Could not open a browser: %v", err)
		}
	}
	return a.report(map[string]string{"link": link}, func() { a.out.line(plain, "%s", link) })
}

func browse(link string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	} else if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return nil
	}
	cmd := exec.Command(opener, link)
	// Ctrl-C is for Factotum, and must not close the owner's browser.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // the link is printed in any case
	return nil
}
