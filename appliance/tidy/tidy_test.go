package tidy

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/images"
	"github.com/factotum/factotum/runtimes"
)

var longAgo = time.Now().AddDate(0, -4, 0)

func age(t *testing.T, names ...string) {
	for _, name := range names {
		if err := os.Chtimes(name, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
	}
}

// old makes a folder with a file, both long unused.
func old(t *testing.T, dir string) {
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(dir+"/file", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	age(t, dir+"/file", dir)
}

func check(t *testing.T, stays map[string]bool) {
	for name, want := range stays {
		if left, _ := filepath.Glob(name + "*"); (left != nil) != want {
			t.Errorf("%s: %q are left", name, left)
		}
	}
}

func TestTheCacheLosesOnlyWhatNobodyHasUsedForWeeksAndThisBuildWouldNot(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	cache, _ := config.CacheDir()
	store := images.Store{CacheDir: cache}
	stays := map[string]bool{
		store.DirOf(""): true, store.DirOf(images.Browser): true, store.DirOf("ours"): true, store.DirOf("running"): true, store.DirOf("dropped"): false,
		runtimes.Installed(cache): true, cache + "/runtimes/earlier": false, cache + "/wasm/python-2-" + runtimes.Version(): true,
		cache + "/wasm/python-1-earlier": false, cache + "/wasm/wazero-read": true, cache + "/pdf/wazero-v0": false,
		cache + "/images/recent": true, cache + "/images/cut" + runtimes.Evicted: false, cache + "/mcp/pinned": true, cache + "/mcp/staging1": false,
	}
	for dir := range stays {
		old(t, dir)
	}
	_, _ = store.Ready("running")
	age(t, store.DirOf("running")) // so it has run for months
	now := time.Now()
	if err := errors.Join(os.Chtimes(cache+"/images/recent", now, now), os.Chtimes(cache+"/wasm/wazero-read/file", now, longAgo), pruneCache(cache, "ours", now.Add(-cachedFor))); err != nil {
		t.Fatal(err)
	}
	check(t, stays)
}

func TestOldCopiesGoButNeverTheLastOfAnything(t *testing.T) {
	dir := config.RealPath(t.TempDir()) + "/"
	stays := map[string]bool{
		dir + "reset-20200101-000000.000000": false, dir + "reset-20200102-000000.000000": true, dir + "mine": true,
		dir + "board-2020-01-01-000000.000.zip": false, dir + "board-2020-01-02-000000.000.zip": true, dir + "board-2020-01-03-000000.000.zip": true,
		dir + "board-2-2020-01-01-000000.000.zip": true,
	}
	for name := range stays {
		old(t, name)
	}
	if err := errors.Join(os.Chtimes(dir+"board-2020-01-02-000000.000.zip", time.Now(), time.Now()), pruneCopies(dir, time.Now().Add(-90*day))); err != nil {
		t.Fatal(err)
	}
	check(t, stays)
}
