// Package statefile reads and writes the files that Factotum must be able to
// trust: its settings and its state.
package statefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/factotum/factotum/internal/whole"
)

// Open opens a file unless it is a link, is not a regular file, or could have
// been written by someone else.
func Open(name string, flag int, perm fs.FileMode) (*os.File, error) {
	// O_NONBLOCK keeps a pipe in the file's place from hanging the open.
	f, err := os.OpenFile(name, flag|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, perm)
	if errors.Is(err, syscall.ELOOP) {
		return nil, fmt.Errorf("%s is a symbolic link; put the file itself there", name)
	}
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	if err == nil {
		err = checkOwner(name, info)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Read returns the content of a file that Open accepts, of at most limit bytes.
func Read(name string, limit int64) ([]byte, error) {
	f, err := Open(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d bytes", name, limit)
	}
	return data, err
}

// Write replaces a file, durably and all at once, with one that only the owner
// can read.
func Write(name string, data []byte) error {
	return whole.Write(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// SyncDir makes a folder's entries durable.
func SyncDir(dir string) error { return whole.SyncDir(dir) }

// MakeDir makes sure of a folder that only the owner can enter.
func MakeDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is a symbolic link; put the folder itself there", dir)
	}
	if err := checkOwner(dir, info); err != nil || info.Mode().Perm() == 0o700 {
		return err
	}
	return os.Chmod(dir, 0o700)
}

func checkOwner(name string, info fs.FileInfo) error {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", name)
	}
	if info.Mode().Perm()&0o022 != 0 {
		return fmt.Errorf("%s can be written by other users; run: chmod go-w %s", name, name)
	}
	return nil
}
