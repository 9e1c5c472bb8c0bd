package images

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	"github.com/containerd/containerd/v2/core/content"
	"github.com/containerd/containerd/v2/core/images"
	"github.com/containerd/containerd/v2/core/images/archive"
	"github.com/containerd/containerd/v2/core/remotes"
	"github.com/containerd/containerd/v2/core/remotes/docker"
	"github.com/containerd/containerd/v2/pkg/archive/compression"
	"github.com/containerd/containerd/v2/plugins/content/local"
	"github.com/containerd/platforms"
	"github.com/distribution/reference"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// unpack fills root from an OCI image, and returns the image's environment.
func (s Store) unpack(ctx context.Context, name, root string) ([]string, error) {
	blobs := root + ".blobs"
	defer os.RemoveAll(blobs)
	store, err := local.NewStore(blobs)
	if err != nil {
		return nil, err
	}
	obtain := s.pull
	if filepath.IsAbs(name) {
		obtain = load
	}
	s.Progress("Fetching the image " + name + " (once)")
	top, err := obtain(ctx, store, name)
	if err != nil {
		return nil, err
	}
	manifest, err := images.Manifest(ctx, store, top, platforms.Default())
	if err != nil {
		return nil, err
	}
	for i, layer := range manifest.Layers {
		s.Progress(fmt.Sprintf("Unpacking layer %d of %d", i+1, len(manifest.Layers)))
		if err := applyBlob(ctx, store, layer, root); err != nil {
			return nil, err
		}
	}
	data, err := content.ReadBlob(ctx, store, manifest.Config)
	if err != nil {
		return nil, err
	}
	var config ocispec.Image
	err = json.Unmarshal(data, &config)
	return config.Config.Env, err
}

func load(ctx context.Context, store content.Store, path string) (ocispec.Descriptor, error) {
	f, err := os.Open(path)
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	defer f.Close()
	plain, err := compression.DecompressStream(f)
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	defer plain.Close()
	return archive.ImportIndex(ctx, store, plain)
}

// pull downloads an image that needs no login.
func (s Store) pull(ctx context.Context, store content.Store, name string) (top ocispec.Descriptor, err error) {
	ref, err := reference.ParseDockerRef(name)
	if err != nil {
		return top, err
	}
	client := &http.Client{Transport: s.Transport}
	resolver := docker.NewResolver(docker.ResolverOptions{Hosts: docker.ConfigureDefaultRegistries(
		docker.WithClient(client), docker.WithPlainHTTP(docker.MatchLocalhost),
		docker.WithAuthorizer(docker.NewDockerAuthorizer(docker.WithAuthClient(client))),
	)})
	if name, top, err = resolver.Resolve(ctx, ref.String()); err != nil {
		return top, err
	}
	fetcher, err := resolver.Fetcher(ctx, name)
	if err != nil {
		return top, err
	}
	ours := images.LimitManifests(images.FilterPlatforms(images.ChildrenHandler(store), platforms.Default()), platforms.Default(), 1)
	return top, images.Dispatch(ctx, images.Handlers(remotes.FetchHandler(store, fetcher), ours), nil, top)
}

func applyBlob(ctx context.Context, store content.Store, layer ocispec.Descriptor, root string) error {
	blob, err := store.ReaderAt(ctx, layer)
	if err != nil {
		return err
	}
	defer blob.Close()
	plain, err := compression.DecompressStream(content.NewReader(blob))
	if err != nil {
		return err
	}
	defer plain.Close()
	return apply(ctx, root, plain)
}
