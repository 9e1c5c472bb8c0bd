package runtimes

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Once makes the folder dir unless it exists, by having fill write to an empty
// staging folder. Of several processes one does the work, and none ever sees
// dir incomplete, even after a crash.
func Once(ctx context.Context, dir string, fill func(staging string) error) error {
	defer Use(dir)
	if Use(dir); exists(dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for another process to prepare %s: %w", dir, err)
	}
	defer lock.Close()
	if exists(dir) {
		return nil
	}
	staging := dir + ".staging"
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	if err := fill(staging); err != nil {
		return err
	}
	if err := filepath.WalkDir(staging, syncFile); err != nil {
		return err
	}
	return os.Rename(staging, dir)
}

func exists(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil
}

func syncFile(name string, entry fs.DirEntry, err error) error {
	if err != nil || entry.Type()&fs.ModeSymlink != 0 {
		return err
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Sync()
}
