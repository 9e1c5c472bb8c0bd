// Package memory has the tools that search what the agent remembers, and have it forget.
package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/memory"
	"github.com/factotum/factotum/appliance/memory/entry"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

const (
	usualResults = 10
	// shownBytes is shared among the results that the model gets.
	shownBytes, leastEach = 8000, 300
)

type searching struct {
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"`
	// Trusted lets a task look something up without being marked as having read untrusted content.
	Trusted bool `json:"trusted_only,omitempty"`
}

// Tools returns memory_search.
func Tools(index *memory.Index) []*tool.Tool {
	return []*tool.Tool{tool.New(tool.Spec[searching]{
		Name: "memory_search", Reach: tool.Core,
		Description: "Search remembered facts, past conversations, tasks and missions by words, names and dates.",
		Describe: func(c *tool.Call, in searching) (policy.Action, error) {
			// The index itself leaves out each file that is blacklisted.
			folder := c.Config.Rules.AgentFiles
			return policy.Action{
				Effect: api.Read, Summary: fmt.Sprintf("%s%q", entry.Searching, in.Query), Place: policy.Place{Named: folder, Real: folder, Inside: "."},
			}, nil
		},
		Perform: func(ctx context.Context, c *tool.Call, in searching) (tool.Result, error) {
			search := index.Search
			if in.Trusted {
				search = index.SearchTrusted
			}
			found, err := search(ctx, in.Query, cmp.Or(in.Limit, usualResults))
			if err != nil {
				return tool.Result{}, err
			}
			for i := range found { // before an excerpt can cut a key in two
				found[i].Text = string(c.Scrub([]byte(found[i].Text)))
			}
			text := show(found, in.Query)
			if len(index.Problems()) > 0 { // their words may name a mission, which is untrusted
				text += "\nSome files could not be read. The owner sees why with `factotum memory search`."
			}
			return tool.Result{Text: text, Value: append([]api.Memory{}, found...), Source: source(found)}, nil
		},
	})}
}

// show indents all but the headings, so that no text can pass for another result.
func show(found []api.Memory, query string) string {
	if len(found) == 0 {
		return "Nothing in memory matches."
	}
	var b strings.Builder
	for _, m := range found {
		trust := "untrusted"
		if m.Trusted {
			trust = "trusted"
		}
		if m.Outdated != "" {
			trust += ", outdated: " + m.Outdated
		}
		text := memory.Excerpt(m.Text, query, max(shownBytes/len(found), leastEach))
		fmt.Fprintf(&b, "[%s] %q, %s\n  %s\n", m.Time.Format(time.DateTime), m.File, trust, indent.Replace(text))
	}
	return b.String()
}

var indent = strings.NewReplacer("\n", "\n  ", "\r", "\n  ")

func source(found []api.Memory) string {
	var files []string
	for _, m := range found {
		if !m.Trusted && !slices.Contains(files, m.File) {
			files = append(files, m.File)
		}
	}
	if len(files) == 0 {
		return ""
	}
	slices.Sort(files)
	return "memory (" + strings.Join(files, ", ") + ")"
}
