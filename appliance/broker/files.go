package broker

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/picture"
)

const maxAttachments = 20

// Files lists a folder of the workspace for the owner.
func (b *Broker) Files(folder string) ([]api.File, error) { return b.workspace.List(folder) }

// Download opens a file of the workspace for the owner.
func (b *Broker) Download(name string) (*os.File, error) { return b.workspace.Open(name) }

// FileLimits returns the bounds of Upload.
func (b *Broker) FileLimits() api.FileLimits {
	return api.FileLimits{UploadBytes: b.settings().Limits.DownloadMiB.Bytes()}
}

// Upload adds a file of the owner's to the workspace.
func (b *Broker) Upload(name string, content io.ReadCloser) (file api.File, err error) {
	limit := b.settings().Limits.DownloadMiB
	err = b.ForOwner(api.AuditEntry{Tool: "upload"}, func() (_ string, err error) {
		file, err = b.workspace.Add(name, http.MaxBytesReader(nil, content, limit.Bytes()))
		if _, large := errors.AsType[*http.MaxBytesError](err); large {
			err = api.BadInput("%s is larger than %d MiB (Limits.DownloadMiB)", path.Base(name), limit)
		}
		return "Add " + file.Path, err
	})
	return file, err
}

// attach adds files to a message, and returns the labels that they bring, since the
// owner need not have written them, and a notice for each image that the model cannot see.
func (b *Broker) attach(said *api.Said, names []string) (steps []api.Step, err error) {
	if len(names) > maxAttachments {
		return nil, api.BadInput("a message can have at most %d files", maxAttachments)
	}
	for _, name := range names {
		f, err := b.workspace.Open(name)
		if err != nil {
			return nil, err
		}
		a := api.Attachment{Path: b.brief(path.Clean(name))}
		if picture.Named(name) {
			if a.Picture, err = b.keepPicture(b.life, f); err != nil {
				steps = append(steps, api.Step{Notice: &api.Notice{Text: fmt.Sprintf("The model cannot see %s, and is given only its name: %v.", a.Path, err)}})
			}
		}
		f.Close()
		said.Attachments, steps = append(said.Attachments, a), append(steps, api.Step{Label: &api.Label{Source: "file " + a.Path}})
	}
	return steps, nil
}
