// Package images makes the root file systems that containers run on. Each is a
// plain folder in the cache, which all containers share read-only, so starting
// one needs no snapshot and no change of owners.
package images

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"syscall"

	"github.com/containerd/containerd/v2/pkg/archive"

	"github.com/factotum/factotum/runtimes"
)

// mountPoints must exist in a root, since it is read-only by the time they are used.
var mountPoints = []string{"proc", "dev", "run", "tmp", "workspace", "home/task"}

// Store keeps images in a cache folder.
type Store struct {
	CacheDir string
	// Transport reaches the registry of an image that the owner named.
	Transport http.RoundTripper
	// Progress is told how a build or a download is going.
	Progress func(text string)
}

// Image is a root file system that is ready.
type Image struct {
	ID  string   `json:"-"`
	Env []string `json:"env"`
}

// Root returns the folder of the image with an ID.
func Root(cacheDir, id string) string { return filepath.Join(cacheDir, "images", id, "root") }

// Ready returns an image if it needs no more work. The name is an OCI
// reference, the path of an OCI or Docker archive, Browser, or empty for the task image.
func (s Store) Ready(name string) (Image, error) {
	image := Image{ID: identify(name)}
	runtimes.Use(s.Dir(image.ID))
	data, err := os.ReadFile(filepath.Join(s.Dir(image.ID), "image.json"))
	if err != nil {
		return image, err
	}
	return image, json.Unmarshal(data, &image)
}

// Prepare returns an image, and builds or downloads it first if it must.
func (s Store) Prepare(ctx context.Context, name string) (Image, error) {
	err := runtimes.Once(ctx, s.DirOf(name), func(staging string) (err error) {
		var image Image
		root := filepath.Join(staging, "root")
		if err := os.Mkdir(root, 0o755); err != nil {
			return err
		}
		switch name {
		case "":
			err = s.build(ctx, root, "the task image", Packages())
		case Browser:
			err = s.buildBrowser(ctx, root)
		default:
			if image.Env, err = s.unpack(ctx, name, root); err != nil {
				err = fmt.Errorf("the image %s (Container.Image): %w", name, err)
			}
		}
		if err != nil {
			return err
		}
		data, err := json.Marshal(image)
		defer syscall.Sync() // it spares Once a wait for each file
		return errors.Join(err, addMountPoints(root), os.WriteFile(filepath.Join(staging, "image.json"), data, 0o600))
	})
	if err != nil {
		return Image{}, err
	}
	return s.Ready(name)
}

// Dir returns the folder that holds all of an image.
func (s Store) Dir(id string) string { return filepath.Dir(Root(s.CacheDir, id)) }

// DirOf is Dir for an image's name, whether or not that is ready.
func (s Store) DirOf(name string) string { return s.Dir(identify(name)) }

// identify changes with the recipe, or with an archive's content.
func identify(name string) string {
	if name == "" {
		name = fmt.Sprint(buildArgs(Packages()))
	} else if name == Browser {
		name = fmt.Sprint(buildArgs(nil), browserPackages, runtimes.PlaywrightVersion())
	} else if info, err := os.Stat(name); err == nil {
		name = fmt.Sprint(name, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(name)))
}

// apply adds a layer to a root. All that it holds becomes the user's own, and
// gives no privilege.
func apply(ctx context.Context, root string, layer io.Reader) error {
	_, err := archive.Apply(ctx, root, layer, archive.WithNoSameOwner(), archive.WithFilter(func(h *tar.Header) (bool, error) {
		h.Mode, h.PAXRecords = h.Mode&0o755|0o600, nil
		if h.Typeflag == tar.TypeDir {
			h.Mode |= 0o700
		}
		return h.Typeflag != tar.TypeChar && h.Typeflag != tar.TypeBlock && h.Typeflag != tar.TypeFifo, nil
	}))
	return err
}

// addMountPoints also names the task's user, without which many programs complain.
func addMountPoints(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range append(mountPoints, "etc") {
		err = errors.Join(err, root.MkdirAll(name, 0o755))
	}
	for name, content := range map[string]string{
		"etc/passwd":      "root:x:0:0::/:/bin/false\ntask:x:1000:1000::/home/task:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n",
		"etc/group":       "root:x:0:\ntask:x:1000:\nnogroup:x:65534:\n",
		"etc/hosts":       "127.0.0.1 localhost task\n::1 localhost\n",
		"etc/hostname":    "task\n",
		"etc/resolv.conf": "",
	} {
		err = errors.Join(err, root.RemoveAll(name), root.WriteFile(name, []byte(content), 0o644))
	}
	return err
}
