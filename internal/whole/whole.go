// Package whole writes a file all at once or not at all.
package whole

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write replaces a file, durably, with one that fill has written and that only the owner can read.
func Write(name string, fill func(io.Writer) error) error {
	dir := filepath.Dir(name)
	f, err := renameio.NewPendingFile(name, renameio.WithTempDir(dir), renameio.WithPermissions(0o600))
	if err != nil {
		return about(name, err)
	}
	defer f.Cleanup() //nolint:errcheck // it fails only after the write has
	if err := fill(pending{f, name}); err != nil {
		return err
	}
	if err := f.CloseAtomicallyReplace(); err != nil {
		return about(name, err)
	}
	return SyncDir(dir)
}

type pending struct {
	file io.Writer
	name string
}

func (p pending) Write(data []byte) (int, error) {
	n, err := p.file.Write(data)
	return n, about(p.name, err)
}

// about makes an error name the file that was asked for, and not its temporary one.
func about(name string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: "write", Path: name, Err: failure.Err}
	}
	return err
}

// SyncDir makes a folder's entries durable.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
