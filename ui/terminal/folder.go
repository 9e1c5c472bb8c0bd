package terminal

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

func (a *app) folderCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "folders",
		Short: "Let tasks use folders outside the workspace",
		Long: `Let tasks use folders outside the workspace.

Every task can read a granted folder without asking, less its blacklisted paths.`,
		Example: "  factotum folders add ~/Documents/taxes\n  factotum folders add ~/code/site --write",
	}, a.addFolderCommand(), &cobra.Command{
		Use:     "list",
		Short:   "List the granted folders",
		Example: "  factotum folders list --json",
		Args:    takes(0, 0),
		RunE: a.connected(func(ctx context.Context, _ []string) error {
			folders, err := a.client.Folders(ctx)
			if err != nil {
				return err
			}
			return list(a, folders, "No folder is granted.", []string{"FOLDER", "TASKS CAN", "IN THE WORKSPACE AS", "GRANT"}, func(f api.Folder) []string {
				return []string{f.Path, folderAccess(f), f.Name, f.Grant}
			})
		}),
	}, &cobra.Command{
		Use:     "remove PATH",
		Short:   "End the grant of a folder",
		Example: "  factotum folders remove ~/Documents/taxes",
		Args:    takes(1, 1),
		RunE: a.withFolder(func(ctx context.Context, abs string) error {
			f, err := a.client.RemoveFolder(ctx, abs)
			if err != nil {
				return err
			}
			return a.report(f, func() { a.out.line(plain, "Ended the grant of %s.", f.Path) })
		}),
	})
}

func (a *app) addFolderCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:     "add PATH",
		Short:   "Grant a folder, or change its grant",
		Example: "  factotum folders add ~/code/site --write",
		Args:    takes(1, 1),
		RunE: a.withFolder(func(ctx context.Context, abs string) error {
			f, err := a.client.AddFolder(ctx, api.Folder{Path: abs, Write: write})
			if err != nil {
				return err
			}
			return a.report(f, func() { a.out.line(plain, "Tasks can now %s %s. They find it as %s.", folderAccess(f), f.Path, f.Name) })
		}),
	}
	cmd.Flags().BoolVar(&write, "write", false, "let tasks change it too, through their draft and its review")
	return cmd
}

// withFolder gives a command its one argument as an absolute path.
func (a *app) withFolder(run func(ctx context.Context, abs string) error) func(*cobra.Command, []string) error {
	return a.connected(func(ctx context.Context, args []string) error {
		if args[0] == "" { // as from an unset variable; it would mean the current folder
			return api.BadInput("the path is empty")
		}
		abs, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		return run(ctx, abs)
	})
}

func folderAccess(f api.Folder) string {
	if f.Write {
		return "read and change"
	}
	return "read"
}
