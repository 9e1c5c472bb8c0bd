package nolink

import (
	"errors"
	"io/fs"
	"path"
)

// MkdirAll makes a private folder and those above it, unless something has their names.
func MkdirAll(name string) error {
	err := Mkdir(name, 0o700)
	if errors.Is(err, fs.ErrNotExist) {
		if err = MkdirAll(path.Dir(name)); err == nil {
			err = Mkdir(name, 0o700)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
