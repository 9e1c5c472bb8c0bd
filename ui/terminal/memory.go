package terminal

import "github.com/spf13/cobra"

func (a *app) memoryCommand() *cobra.Command { return &cobra.Command{Use: "memory", Hidden: true} }
