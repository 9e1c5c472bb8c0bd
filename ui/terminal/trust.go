package terminal

import "github.com/spf13/cobra"

func (a *app) trustCommand() *cobra.Command { return &cobra.Command{Use: "trust", Hidden: true} }
