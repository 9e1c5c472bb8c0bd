package api

import (
	"context"
	"net/url"
	"path"
	"strings"
)

// Folder is a folder outside the workspace that the owner has granted to all tasks.
type Folder struct {
	// Path is absolute. In an answer it has every link followed.
	Path  string `json:"path"`
	Write bool   `json:"write"`
	// Name is where tasks find the folder, relative to the workspace.
	Name  string `json:"name,omitempty"`
	Grant string `json:"grant,omitempty"`
}

// Folder returns the folder that a grant is for, if it is for one. Such a
// destination ends in a slash. That of the root does so too, but a grant of the
// root comes from approving its listing, and covers nothing below it.
func (g Grant) Folder() (Folder, bool) {
	name, ok := strings.CutSuffix(g.Destination, "/")
	return Folder{Path: name, Write: g.Effect == Write, Grant: g.ID},
		ok && path.IsAbs(name) && g.Scope == Always && (g.Effect == Read || g.Effect == Write)
}

// Holds reports whether an absolute path is the folder, or lies below it.
func (f Folder) Holds(abs string) bool { return Within(abs, f.Path) }

// Within reports whether a clean path is a folder, or lies below it.
func Within(name, folder string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

// Folders lists the granted folders, oldest first.
func (c *Client) Folders(ctx context.Context) ([]Folder, error) {
	return get[[]Folder](ctx, c.wire, "/api/folders")
}

// AddFolder grants a folder, in place of any earlier grant of it.
func (c *Client) AddFolder(ctx context.Context, f Folder) (Folder, error) {
	return post[Folder](ctx, c.wire, "/api/folders", f)
}

// RemoveFolder revokes the grant of the folder at an absolute path.
func (c *Client) RemoveFolder(ctx context.Context, abs string) (Folder, error) {
	return post[Folder](ctx, c.wire, "/api/folders/remove?path="+url.QueryEscape(abs), nil)
}
