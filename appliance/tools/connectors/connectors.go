// Package connectors makes a tool of each operation of a connected service.
package connectors

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/connector"
	"github.com/factotum/factotum/appliance/connector/account"
	"github.com/factotum/factotum/appliance/connector/engine"
	"github.com/factotum/factotum/appliance/connector/table"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace/text"
)

// Tools returns a function that lists the tools of the services now connected.
func Tools(accounts *connector.Accounts) func() []*tool.Tool {
	return tool.Following(accounts.All, func(all []account.Account) (tools []*tool.Tool) {
		for i, a := range all {
			if s := accounts.Table(a.Service); s != nil && !slices.ContainsFunc(all[:i], func(b account.Account) bool { return b.Service == a.Service }) {
				tools = append(tools, toolsOf(accounts, s)...)
			}
		}
		return tools
	})
}

func toolsOf(accounts *connector.Accounts, s *table.Service) (tools []*tool.Tool) {
	var names, whose []string
	for _, a := range accounts.Usable(s) {
		names, whose = append(names, a.Name), append(whose, strings.TrimSuffix(a.Name+" is "+a.Who, " is "))
	}
	if len(names) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.Operations)) {
		o := operation{accounts: accounts, service: s, Operation: s.Operations[name], name: name}
		schema := s.Schema(o.Operation, names)
		if len(names) > 1 {
			schema.Properties["account"].Description = strings.Join(whose, ", ")
		}
		made, err := tool.Dynamic(tool.Spec[*call]{
			Name: o.toolName(), Description: s.Title + ": " + o.Does, Editable: o.editable,
			Describe: o.describe, Perform: o.perform,
		}, schema)
		if err != nil {
			slog.Error("an operation cannot be offered", "error", err)
			continue
		}
		tools = append(tools, made)
	}
	return tools
}

type operation struct {
	*table.Operation
	accounts *connector.Accounts
	service  *table.Service
	name     string
}

func (o operation) toolName() string { return o.service.Name + "_" + o.name }

// call is a use of an operation: its arguments and, once described, its plan.
type call struct {
	args   map[string]any
	plan   *engine.Plan
	source string
	// saveAs is where the result goes, if to a file.
	saveAs *policy.Place
}

// UnmarshalJSON keeps long numbers whole, and takes a null for an argument left out.
func (c *call) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(&c.args)
	maps.DeleteFunc(c.args, func(_ string, value any) bool { return value == nil })
	return err
}

func (o operation) editable(in *call) (names []string) {
	for _, arg := range o.Args {
		if in != nil && in.args[arg.Name] != nil && (arg.Type == table.Text || arg.Type == table.Line) {
			names = append(names, arg.Name)
		}
	}
	return names
}

func (o operation) perform(ctx context.Context, c *tool.Call, in *call) (tool.Result, error) {
	value, err := in.plan.Perform(ctx)
	result := tool.Result{Source: in.source, Page: true}
	if err != nil {
		return result, err
	}
	if in.saveAs != nil {
		value, err = save(c, *in.saveAs, value)
	}
	if err != nil {
		return result, err
	}
	if value == nil {
		value = "Done."
	}
	if data, ok := value.(string); ok {
		decoded, _, isText := text.Decode([]byte(data))
		if value = decoded; !isText || !utf8.ValidString(decoded) {
			return result, fmt.Errorf("it is not Unicode text, but %d bytes of something else; give save_as, and read that file", len(data))
		}
	}
	if c.FromCode {
		result.Text = engine.JSON(value)
		result.Value = json.RawMessage(result.Text)
	} else {
		result.Text = render(value, in.plan.Limit())
	}
	return result, nil
}
