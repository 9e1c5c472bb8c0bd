package home

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/factotum/factotum/appliance/statefile"
)

// Reset copies the twelve files to a new folder in backups, which it returns,
// and only then puts the templates in their place.
func (f Folder) Reset(backups string) (string, error) {
	backup := filepath.Join(backups, "reset-"+stamp())
	if err := statefile.MakeDir(backup); err != nil {
		return "", err
	}
	for _, name := range Names() {
		if err := keep(f.Path(name), filepath.Join(backup, name)); err != nil {
			return "", errors.Join(fmt.Errorf("nothing was reset, because the backup failed: %w", err), os.RemoveAll(backup))
		}
	}
	if err := cmp.Or(statefile.SyncDir(backup), statefile.SyncDir(backups)); err != nil {
		return "", err
	}
	for _, name := range Names() {
		if err := f.Write(name, Template(name)); err != nil {
			return "", fmt.Errorf("%w; the files as they were are in %s", err, backup)
		}
	}
	return backup, nil
}

// keep copies even a file that would be refused, since a reset is one way to mend it.
func keep(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	switch info, err := os.Lstat(from); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", from)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Sync(), copied.Close())
}
