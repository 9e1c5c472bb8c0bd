package tidy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/workspace/nolink"
	"github.com/factotum/factotum/images"
	"github.com/factotum/factotum/runtimes"
)

// cachedFor is long, since other homes and builds share the cache.
const cachedFor = 30 * day

// pruneCache removes what nobody has used since a time, and this build would
// not use. MCP servers' packages stay: they could not be had again as they were reviewed.
func pruneCache(cache, image string, since time.Time) (err error) {
	store := images.Store{CacheDir: cache}
	ours := []string{runtimes.Installed(cache), store.DirOf(""), store.DirOf(images.Browser), store.DirOf(image)}
	for _, pattern := range []string{"images/*", "runtimes/*", "wasm/*", "pdf/*", "mcp/staging*"} {
		names, _ := fs.Glob(os.DirFS(cache), pattern) // the pattern is sound
		for _, name := range names {
			dir := filepath.Join(cache, name)
			if info, errInfo := os.Lstat(dir); errInfo != nil || !info.IsDir() || slices.Contains(ours, dir) || compiledByThisBuild(info.Name()) {
				continue
			}
			if !strings.HasSuffix(dir, runtimes.Evicted) {
				err, dir = errors.Join(err, runtimes.Evict(dir, since)), dir+runtimes.Evicted
			}
			err = errors.Join(err, nolink.RemoveAll(config.RealPath(dir)))
		}
	}
	return err
}

// compiledByThisBuild knows the names of the interpreters' snapshots, and of wazero's own folder.
func compiledByThisBuild(name string) bool {
	info, known := debug.ReadBuildInfo()
	return !known || strings.HasSuffix(name, "-"+runtimes.Version()) || slices.ContainsFunc(info.Deps, func(m *debug.Module) bool {
		return m.Path == "github.com/tetratelabs/wazero" && strings.HasPrefix(name, "wazero-"+m.Version+"-")
	})
}
