package nolink

import (
	"io/fs"
	"os"
	"path"
)

// Folders keeps folders open, for a short run of looks at their entries.
type Folders map[string]folder

type folder struct {
	root *os.Root
	err  error
}

// Lstat is the package's Lstat.
func (open Folders) Lstat(name string) (fs.FileInfo, error) {
	dir, base := path.Split(name)
	f, ok := open[dir]
	if !ok {
		f.root, f.err = openRoot(dir)
		open[dir] = f
	}
	if f.err != nil {
		return nil, f.err
	}
	return f.root.Lstat(base)
}

// Close closes the folders.
func (open Folders) Close() {
	for _, f := range open {
		if f.err == nil {
			_ = f.root.Close() // only read
		}
	}
}
