package api

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"time"
)

// AttachmentFolder is where clients put the files that they attach to messages.
const AttachmentFolder = "attachments"

// File is an entry of the workspace.
type File struct {
	Path     string    `json:"path"`
	Folder   bool      `json:"folder,omitempty"`
	Link     bool      `json:"link,omitempty"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// FileLimits are the bounds of what the owner can add to the workspace.
type FileLimits struct {
	UploadBytes int64 `json:"upload_bytes"`
}

// Download opens a file of the workspace.
func (c *Client) Download(ctx context.Context, path string) (io.ReadCloser, error) {
	return c.do(ctx, http.MethodGet, "/api/files/content?path="+url.QueryEscape(path), nil)
}

// Upload adds a file to the workspace. It replaces none, so the path may get a number.
func (c *Client) Upload(ctx context.Context, path string, content io.Reader) (File, error) {
	return post[File](ctx, c.wire, "/api/files?path="+url.QueryEscape(path), content)
}

// Picture returns one that a step names.
func (c *Client) Picture(ctx context.Context, id string) (Picture, error) {
	return get[Picture](ctx, c.wire, "/api/pictures/"+url.PathEscape(id))
}
