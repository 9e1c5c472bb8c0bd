package terminal

import "github.com/spf13/cobra"

func (a *app) folderCommand() *cobra.Command { return &cobra.Command{Use: "folders", Hidden: true} }
