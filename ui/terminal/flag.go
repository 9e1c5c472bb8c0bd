package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
)

// oneOf is a flag that takes one of a few words.
type oneOf[T ~string] struct {
	value *T
	words []string
}

func (o oneOf[T]) String() string { return string(*o.value) }
func (o oneOf[T]) Type() string   { return strings.Join(o.words, "|") }

func (o oneOf[T]) Set(word string) error {
	if !slices.Contains(o.words, word) {
		return fmt.Errorf("choose one of %s", strings.Join(o.words, ", "))
	}
	*o.value = T(word)
	return nil
}

func wordFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	flag := oneOf[T]{value, words(allowed)}
	cmd.Flags().Var(flag, name, usage)
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(flag.words, cobra.ShellCompDirectiveNoFileComp))
}

func modeFlag(cmd *cobra.Command, mode *api.Mode) {
	wordFlag(cmd, mode, "mode", "ask before acting, or give full access (default: as in config.json)", api.AskMode, api.FullAccess)
}

func words[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// takes accepts from least to most arguments, or any number if most is negative.
// Its error repeats none of them, since one might be a key.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing. Usage: %s", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return fmt.Errorf("too many arguments. Usage: %s", cmd.UseLine())
		}
		return nil
	}
}
