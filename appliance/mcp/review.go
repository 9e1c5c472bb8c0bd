package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
)

func digest(server api.MCPServer) string {
	data, _ := json.Marshal(server) // which always marshals
	return audit.Digest(string(data))
}

// terms identifies what a server runs, and what it is granted.
func terms(server api.MCPServer) string {
	server.Enabled, server.Active, server.Tools, server.Resources, server.Prompts, server.Challenge = false, false, nil, false, false, ""
	return digest(server)
}

var errChanged = api.Conflict("the server has changed meanwhile").WithHint("Review it again")

// change stores an edit to a server, unless its terms are no longer those that
// the caller saw. An edit of the terms takes it out of use until it is reviewed.
func (s *Servers) change(seen api.MCPServer, edit func(*api.MCPServer) error) (api.MCPServer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	list, err := s.List()
	i := slices.IndexFunc(list, func(server api.MCPServer) bool { return server.Name == seen.Name && terms(server) == terms(seen) })
	if err != nil || i < 0 {
		return seen, errors.Join(err, errChanged)
	}
	server, before := list[i], digest(list[i])
	if err := edit(&server); err != nil || digest(server) == before {
		return server, err
	}
	if terms(server) != terms(seen) {
		server.Active = false
		s.stop(server.Name)
	}
	defer s.active.Store(nil)
	return server, s.stored().put(server)
}

// Add stores servers' settings, and starts nothing.
func (s *Servers) Add(o api.MCPOrder) (list []api.MCPServer, err error) {
	given, err := parseOrder(o)
	if err != nil {
		return nil, api.BadInput("%v", err)
	}
	for _, settings := range given {
		if old, err := s.stored().find(settings.Name); err == nil && !old.Default && !s.yields(old, settings, o.Name != "") {
			return nil, api.Conflict("the MCP server %s is here already", old.Name).WithHint("Change it with `factotum mcp review`, remove it, or choose another --name")
		}
	}
	for _, settings := range given {
		if old, err := s.stored().find(settings.Name); err == nil && !old.Default {
			if _, err := s.Remove(old.Name); err != nil {
				return nil, err
			}
		}
		server, err := s.stored().Add(settings)
		if err != nil {
			return nil, api.BadInput("%q cannot be added: %v", s.stored().Vault.ScrubPasted(settings.Name), err)
		}
		list = append(list, server)
	}
	return list, nil
}

// yields reports whether a server makes way for another of its name. One that is
// in use never does, and one with keys only to a second try or to a name that the owner typed.
func (s *Servers) yields(old api.MCPServer, next api.MCPSettings, named bool) bool {
	was := s.stored().reveal(old)
	keyless := len(s.stored().Vault.Names(secretsOf(old.Name))) == 0
	return !old.Active && (named || keyless || was.URL == next.URL && slices.Equal(was.Args, next.Args))
}

// Inspect amends a server, installs it if need be, and asks it what it offers.
func (s *Servers) Inspect(ctx context.Context, name string, c api.MCPChange) (review api.MCPReview, err error) {
	err = s.Owner.ForOwner(api.AuditEntry{Tool: "mcp review"}, func() (string, error) {
		review, err = s.inspect(ctx, name, c)
		return "Inspect the MCP server " + name, err
	})
	if _, plain := errors.AsType[*api.Error](err); err != nil && !plain {
		failure := api.Conflict("%s", s.stored().Vault.ScrubString(err.Error()))
		if errors.Is(err, errStopped) {
			failure = failure.WithHint("It has only what you grant it: see --copy, --folder, --host and --secret in `factotum mcp review --help`")
		}
		return review, failure
	}
	return review, err
}

func (s *Servers) inspect(ctx context.Context, name string, c api.MCPChange) (review api.MCPReview, err error) {
	server, err := s.stored().find(name)
	if err == nil {
		server, err = s.change(server, func(server *api.MCPServer) error { return s.amend(server, c) })
	}
	if err == nil {
		server, err = s.installed(ctx, server, c.Update || c.Copy != "")
	}
	if err == nil && server.Challenge == "" {
		server, err = s.survey(ctx, server)
	}
	if server.Challenge != "" {
		review.MCPServer = server
		review.Login, err = s.signIn(ctx, server, c)
		return review, err
	}
	return api.MCPReview{MCPServer: server, Seal: digest(server)}, err
}

// Activate puts a server and its tools in force, as the owner saw them.
func (s *Servers) Activate(name, seal string) (server api.MCPServer, err error) {
	err = s.Owner.ForOwner(api.AuditEntry{Tool: "mcp add"}, func() (_ string, err error) {
		if server, err = s.stored().find(name); err != nil {
			return "", err
		}
		server, err = s.change(server, func(server *api.MCPServer) (err error) {
			if digest(*server) != seal {
				return errChanged
			}
			if !server.Active { // those were given to something else
				err = s.Owner.RevokeOperations(Prefix(name))
			}
			server.Active, server.Enabled, server.Tools = true, true, reviewed(server.Tools)
			return err
		})
		s.stop(name) // a default one that it takes the place of
		return "Activate the MCP server " + name + " as " + seal, err
	})
	return server, err
}

func reviewed(tools []api.MCPTool) []api.MCPTool {
	tools = slices.Clone(tools)
	for i := range tools {
		tools[i].Reviewed = true
	}
	return tools
}

// Remove deletes a server with its secrets, login and grants, or turns a default one off.
func (s *Servers) Remove(name string) (server api.MCPServer, err error) {
	err = s.Owner.ForOwner(api.AuditEntry{Tool: "mcp remove"}, func() (_ string, err error) {
		s.cancelLogin(name)
		s.mu.Lock()
		defer s.mu.Unlock()
		if server, err = s.stored().find(name); err != nil {
			return "", err
		}
		defer s.active.Store(nil)
		if s.stop(name); server.Active {
			err = s.Owner.RevokeOperations(Prefix(name))
		}
		if server.Active, server.Enabled = false, false; server.Default {
			return "Turn off the MCP server " + name, errors.Join(err, s.stored().put(server))
		}
		return "Remove the MCP server " + name, errors.Join(err, s.stored().forget(name), s.signOut(name))
	})
	return server, err
}
