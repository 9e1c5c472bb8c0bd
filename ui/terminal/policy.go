package terminal

import "github.com/spf13/cobra"

func (a *app) policyCommand() *cobra.Command { return &cobra.Command{Use: "policy", Hidden: true} }
