package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
)

// busyImage returns the blobs of an image in two layers, by their digests, and its manifest's.
func busyImage(t *testing.T) (blobs map[string]string, manifest args) {
	blobs = map[string]string{}
	add := func(kind string, content any) args {
		data, raw := content.([]byte)
		if !raw {
			data, _ = json.Marshal(content)
		}
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
		blobs[digest] = string(data)
		return args{"mediaType": "application/vnd.oci.image." + kind, "digest": digest, "size": len(data)}
	}
	busybox := readFile(t, "/bin/busybox")
	if busybox == missing {
		t.Fatal("this test needs busybox-static, which `make test` installs")
	}
	return blobs, add("manifest.v1+json", args{
		"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
		"config": add("config.v1+json", args{"os": "linux", "architecture": runtime.GOARCH, "config": args{"Env": []string{"PATH=/opt", "FLAVOUR=own"}}}),
		"layers": []args{
			add("layer.v1.tar+gzip", tarball(map[string]string{"opt/sh": busybox, "opt/gone": "", "etc/passwd": ""})),
			add("layer.v1.tar+gzip", tarball(map[string]string{"opt/.wh.gone": "", "opt/second": ""})),
		},
	})
}

func TestTheOwnerCanNameAnImageInARegistryOrAnArchive(t *testing.T) {
	t.Parallel()
	blobs, manifest := busyImage(t)
	registry := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		digest := path.Base(r.URL.Path)
		if digest == "v1" || digest == manifest["digest"] {
			digest = manifest["digest"].(string)
			w.Header().Set("Content-Type", manifest["mediaType"].(string))
		}
		if blobs[digest] == "" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Docker-Content-Digest", digest)
		w.Header().Set("Content-Length", strconv.Itoa(len(blobs[digest])))
		fmt.Fprint(w, blobs[digest])
	})
	index, _ := json.Marshal(args{"schemaVersion": 2, "manifests": []args{manifest}})
	layout := map[string]string{"oci-layout": `{"imageLayoutVersion": "1.0.0"}`, "index.json": string(index)}
	for digest, blob := range blobs {
		layout["blobs/sha256/"+digest[len("sha256:"):]] = blob
	}
	archive := filepath.Join(t.TempDir(), "image.tar.gz")
	if err := os.WriteFile(archive, tarball(layout), 0o600); err != nil {
		t.Fatal(err)
	}

	h := newHome(t, nil)
	h.env = append(h.env, "XDG_CACHE_HOME="+t.TempDir())
	// The runner may be starting a spare container from that cache, and must end before it is removed.
	t.Cleanup(func() {
		runners := h.children("runner")
		h.killBroker()
		for _, pid := range runners {
			eventually(t, "the runner has ended", func() bool { return proc(pid, "cmdline") == "" })
		}
	})
	for _, image := range []string{registry.Listener.Addr().String() + "/own:v1", archive} {
		h.set("Container", args{"Image": image})
		h.sh("echo $FLAVOUR /opt/*").exits(0).says("own /opt/second /opt/sh\n")
	}
	h.set("Container", args{"Image": registry.Listener.Addr().String() + "/own:v2"})
	h.sh("true").exits(1).says("Container.Image", "not found")
}
