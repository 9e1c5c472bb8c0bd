// Package mcp makes a tool of each reviewed tool of the owner's MCP servers.
package mcp

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/mcp"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

// Tools returns a function that lists the tools of the servers now active.
func Tools(servers *mcp.Servers) func() []*tool.Tool {
	return tool.Following(servers.Active, func(active []api.MCPServer) (tools []*tool.Tool) {
		for _, s := range active {
			tools = append(tools, server{servers, s}.tools()...)
		}
		return tools
	})
}

type server struct {
	servers *mcp.Servers
	api.MCPServer
}

func (s server) source() string { return "the MCP server " + s.Name }

func (s server) tools() (tools []*tool.Tool) {
	if s.Resources {
		tools = append(tools, s.resourceTool())
	}
	if s.Prompts {
		tools = append(tools, s.promptTool())
	}
	for _, t := range s.Tools {
		name := s.toolName(t.Name, func(name string) bool {
			return slices.ContainsFunc(tools, func(other *tool.Tool) bool { return other.Name == name })
		})
		if t.Reviewed {
			tools = append(tools, s.tool(name, t))
		}
	}
	for _, t := range tools {
		if t.Server = s.Name; !s.Default { // whose words are pinned with Factotum
			t.Source = s.source()
		}
	}
	return tools
}

// toolName ends a name in its hash if it is taken, or longer than providers allow.
func (s server) toolName(own string, taken func(string) bool) string {
	const longest = 64
	name := mcp.Prefix(s.Name) + mcp.Slug(own)
	if len(name) > longest || taken(name) {
		return fmt.Sprintf("%.*s_%.4x", longest-9, name, sha256.Sum256([]byte(s.Name+"\x00"+own)))
	}
	return name
}

// arguments are sent just as they are shown, however the caller spelt them.
type arguments map[string]any

// UnmarshalJSON keeps long numbers whole.
func (a *arguments) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode((*map[string]any)(a))
	if *a == nil {
		*a = arguments{}
	}
	return err
}

func (s server) tool(name string, t api.MCPTool) *tool.Tool {
	var declared struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(t.Schema, &declared) // then none takes a null
	spec := tool.Spec[arguments]{
		Name: name, Description: s.Name + ": " + t.Description, Ordered: s.URL == "" && !t.Free,
		Describe: func(_ *tool.Call, in arguments) (policy.Action, error) {
			// Models write null for what they leave out.
			maps.DeleteFunc(in, func(name string, value any) bool {
				return value == nil && !bytes.Contains(declared.Properties[name], []byte(`"null"`))
			})
			return s.action(name, t.Name, in, t.Free)
		},
		Perform: func(ctx context.Context, c *tool.Call, in arguments) (tool.Result, error) {
			var result *sdk.CallToolResult
			if err := s.servers.Use(ctx, c, s.MCPServer, func(ctx context.Context, x *mcp.Session) (err error) {
				result, err = x.Call(ctx, t, in)
				return err
			}); err != nil {
				return tool.Result{Source: s.source()}, err
			}
			return s.toolResult(ctx, c, result)
		},
	}
	schema := new(jsonschema.Schema)
	err := json.Unmarshal(t.Schema, schema)
	schema.Schema, schema.PropertyOrder = dialect(schema.Schema), slices.Sorted(maps.Keys(schema.Properties))
	made, errResolve := tool.Dynamic(spec, schema)
	if err != nil || errResolve != nil || schema.Type != "object" { // the server is left to check the arguments
		made, _ = tool.Dynamic(spec, &jsonschema.Schema{Type: "object"}) // which always resolves
		made.Description += " Its arguments: " + string(t.Schema)
	}
	return made
}

// dialect leaves out any version of JSON Schema that cannot be validated.
func dialect(version string) string {
	if version == "http://json-schema.org/draft-07/schema#" {
		return version
	}
	return ""
}

// action is a run in a sandbox if it is free. Otherwise it asks, and a grant names the tool.
func (s server) action(name, what string, in any, free bool) (policy.Action, error) {
	var shown bytes.Buffer
	encoder := json.NewEncoder(&shown)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(in)
	a := policy.Action{Effect: api.Compute, Summary: fmt.Sprintf("%s: %s %.200s", s.Name, what, bytes.TrimSpace(shown.Bytes()))}
	if !free {
		var preview bytes.Buffer
		_ = json.Indent(&preview, bytes.TrimSpace(shown.Bytes()), "", "  ") // it was just encoded
		a.Effect, a.Operation, a.Server, a.Preview = api.Send, name, s.Name, preview.String()
	}
	return a, err
}
