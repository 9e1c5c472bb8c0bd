package runtimes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestOnlyFilesThatMatchTheirPinAreRead(t *testing.T) {
	dir := t.TempDir()
	folder := filepath.Join(dir, "node_modules", "buffer")
	if err := errors.Join(
		os.MkdirAll(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "index.js"), []byte("changed"), 0o600),
		os.WriteFile(filepath.Join(folder, "other.js"), []byte("unpinned"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(dir, "buffer/index.js"); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Error(err)
	}
	if _, err := ReadFile(dir, "buffer/other.js"); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestOnceLeavesNothingOfAFailureAndThenFillsOnce(t *testing.T) {
	dir, failure := filepath.Join(t.TempDir(), "made"), errors.New("cut off")
	if err := Once(t.Context(), dir, func(string) error { return failure }); !errors.Is(err, failure) || exists(dir) {
		t.Fatal(err, exists(dir))
	}
	var (
		fills   atomic.Int32
		callers sync.WaitGroup
	)
	for range 5 {
		callers.Go(func() {
			err := Once(t.Context(), dir, func(staging string) error {
				fills.Add(1)
				return os.WriteFile(filepath.Join(staging, "a"), nil, 0o600)
			})
			if err != nil || !exists(filepath.Join(dir, "a")) {
				t.Error("incomplete:", err)
			}
		})
	}
	if callers.Wait(); fills.Load() != 1 {
		t.Errorf("filled %d times", fills.Load())
	}
}
