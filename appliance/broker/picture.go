package broker

import (
	"context"
	"io"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/picture"
)

// pictures holds, by their hash, the images that models were shown. A request
// must repeat them byte for byte, whatever has become of their files.
const pictures journal.Table[api.Picture] = "pictures"

// keepPicture stores an image as a model takes it, and returns its id.
func (b *Broker) keepPicture(ctx context.Context, image io.Reader) (string, error) {
	p, err := picture.Fit(ctx, image)
	if err != nil {
		return "", err
	}
	id := audit.Digest(string(p.Data))
	return id, b.journal.Write(pictures.Put(id, p))
}

// Picture returns one that a step names.
func (b *Broker) Picture(id string) (api.Picture, error) {
	p, found, err := pictures.Get(b.journal, id)
	if err == nil && !found {
		err = api.NotFound("there is no picture %q", id)
	}
	return p, err
}

// Picture returns one that the agent knows the hash of.
func (ch *Channel) Picture(id string) (api.Picture, error) { return ch.task.Picture(id) }
