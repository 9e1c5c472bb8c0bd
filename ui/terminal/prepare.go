package terminal

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Part is something in the cache that is made when it is first needed.
type Part string

// The parts.
const (
	Runtimes     Part = "runtimes"
	TaskImage    Part = "task-image"
	BrowserImage Part = "browser-image"
)

func (a *app) prepareCommand() *cobra.Command {
	all := []string{string(Runtimes), string(TaskImage), string(BrowserImage)}
	return &cobra.Command{
		Use:       "prepare [runtimes|task-image|browser-image]...",
		Short:     "Install the runtimes and build the images now, so that no task waits for them",
		Long:      "Install the runtimes and build the images now, so that no task waits for them.\nIt prints the folder of each.",
		Example:   "  factotum prepare\n  factotum prepare runtimes",
		ValidArgs: all,
		Args:      cobra.OnlyValidArgs,
		RunE: func(cmd *cobra.Command, parts []string) error {
			ctx, restore := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM) // so that a build cleans up
			defer restore()
			if len(parts) == 0 {
				parts = all
			}
			folders := map[string]string{}
			for _, part := range parts {
				folder, err := a.Prepare(ctx, Part(part), func(text string) { a.log.line(faint, "%s", text) })
				if err != nil {
					return err
				}
				folders[part] = folder
			}
			return a.report(folders, func() {
				for _, part := range parts {
					a.out.line(plain, "%s", folders[part])
				}
			})
		},
	}
}
