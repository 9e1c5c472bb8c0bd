package terminal

import "github.com/spf13/cobra"

func (a *app) hostCommand() *cobra.Command { return &cobra.Command{Use: "host-mode", Hidden: true} }
