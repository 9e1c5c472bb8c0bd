package terminal

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/internal/unseen"
)

// completer lists what an argument can be, each with a description.
type completer func(context.Context, *api.Client) ([]cobra.Completion, error)

func named[T any](list func(*api.Client, context.Context) ([]T, error), describe func(T) (name, about string)) completer {
	return func(ctx context.Context, c *api.Client) (names []cobra.Completion, err error) {
		all, err := list(c, ctx)
		for _, one := range all {
			name, about := describe(one)
			// Some shells expand what they complete, so a name must be one plain word.
			if name == strings.Map(wordRune, name) {
				names = append(names, cobra.CompletionWithDesc(name, strings.Map(wordRune, about)))
			}
		}
		return names, err
	}
}

func wordRune(r rune) rune {
	if unseen.Steers(r) || strings.ContainsRune("$`\\\"';&|<>()*?!{}[]", r) {
		return ' '
	}
	return r
}

// completers returns what completes the first argument of commands, by their paths.
func completers() map[string]completer {
	const most = 50
	requests := named((*api.Client).Requests, func(r api.Request) (string, string) { return r.ID, r.Summary })
	tasks := named(func(c *api.Client, ctx context.Context) ([]api.Task, error) { return c.Tasks(ctx, most) },
		func(t api.Task) (string, string) { return t.ID, t.Title })
	jobs := named(func(c *api.Client, ctx context.Context) ([]api.Scheduled, error) {
		s, err := c.Schedule(ctx)
		return s.Jobs, err
	}, func(j api.Scheduled) (string, string) { return j.ID, j.Name })
	facts := named(func(c *api.Client, ctx context.Context) ([]api.Fact, error) {
		page, err := c.Facts(ctx, api.FactQuery{Limit: most})
		return page.Facts, err
	}, func(f api.Fact) (string, string) { return f.ID, f.Text })
	presets := named(func(c *api.Client, ctx context.Context) ([]api.Preset, error) {
		setup, err := c.Setup(ctx)
		return setup.Presets, err
	}, func(p api.Preset) (string, string) { return p.Name, p.Title })
	return map[string]completer{
		"approvals show,answer,allow,deny": requests, "tasks show,accept,stop,abort": tasks, "factotum undo": tasks,
		"schedule run,pause,resume,remove": jobs, "memory why,correct,forget": facts, "provider set,models": presets,
		"grants revoke":        named((*api.Client).Grants, func(g api.Grant) (string, string) { return g.ID, g.Destination }),
		"skills review,remove": named((*api.Client).Skills, func(s api.Skill) (string, string) { return s.Name, s.Description }),
		"mcp review":           named((*api.Client).MCPServers, func(s api.MCPServer) (string, string) { return s.Name, s.Description }),
		"mcp remove":           named((*api.Client).MCPServers, func(s api.MCPServer) (string, string) { return s.Name, s.Description }),
	}
}

// completeNames has the shell complete ids and names from the broker.
func (a *app) completeNames(root *cobra.Command) {
	for paths, complete := range completers() {
		parent, verbs, _ := strings.Cut(paths, " ")
		group, _, _ := root.Find([]string{parent})
		for _, cmd := range group.Commands() {
			if slices.Contains(strings.Split(verbs, ","), cmd.Name()) {
				cmd.ValidArgsFunction = a.completing(complete)
			}
		}
	}
}

func (a *app) completing(complete completer) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if client, err := a.Connect(); err == nil && len(args) == 0 {
			names, _ = complete(cmd.Context(), client) // a shell has no place for an error
		}
		return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
