package craftbot

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/workspace/content"
	"github.com/factotum/factotum/appliance/workspace/swap"
)

const (
	workspaceFolder = filesFolder + "/workspace"
	maxFile         = 1 << 30
)

// workspace copies the files that are not here, and replaces none.
func (im *importer) workspace() {
	to, err := os.OpenRoot(im.Workspace)
	if err != nil {
		im.skip("workspace", err)
		return
	}
	defer to.Close()
	var written []string
	var marks []mark
	// CraftBot itself may be installed in a blacklisted place, such as ~/.config.
	barred := func(name string) bool {
		return im.Blacklisted(filepath.Join(im.source.Name(), name)) && !im.Blacklisted(filepath.Join(im.source.Name(), workspaceFolder))
	}
	_ = fs.WalkDir(im.source.FS(), workspaceFolder, func(from string, e fs.DirEntry, err error) error { // which reports its own errors
		name, copied := path.Join(".", from[len(workspaceFolder):]), false
		switch {
		case err != nil:
		case name == "tmp":
			err = errors.New("it holds only the working files of CraftBot's tasks")
		case barred(from):
			err = errors.New("it is blacklisted, as a place for secrets")
		case !e.IsDir():
			if copied, err = im.copy(to, from, name); err == nil {
				marks = append(marks, markOf("workspace", name))
			}
		}
		if copied {
			written = append(written, filepath.Join(im.Workspace, name))
		}
		if err != nil {
			im.skip(strings.TrimPrefix(from, filesFolder+"/"), err)
			if e != nil && e.IsDir() {
				return fs.SkipDir
			}
		}
		return nil
	})
	if err := swap.SyncAll(written); err != nil {
		im.skip("workspace", err)
		return
	}
	im.ledger.add(marks...)
	if len(written) > 0 {
		im.imported("workspace", count(len(written), "file", "files"))
	}
	if same := len(marks) - len(written); same > 0 {
		im.unchanged("workspace", count(same, "file", "files"))
	}
}

func (im *importer) copy(to *os.Root, from, name string) (copied bool, err error) {
	info, err := im.source.Lstat(from)
	if err != nil {
		return false, err
	}
	if err := admit(info, maxFile); err != nil {
		return false, err
	}
	switch _, err := to.Lstat(name); {
	case err == nil:
		return false, im.compare(from, name)
	case !errors.Is(err, fs.ErrNotExist):
		return false, err
	case im.ledger[markOf("workspace", name)]:
		return false, errors.New("you have removed it here since it was imported")
	}
	source, err := im.source.Open(from)
	if err != nil {
		return false, err
	}
	defer source.Close()
	err = place(to, name, source, info)
	return err == nil, err
}

func (im *importer) compare(from, name string) error {
	theirs, errTheirs := content.Of(filepath.Join(im.source.Name(), from))
	ours, errOurs := content.Of(filepath.Join(im.Workspace, name))
	if err := cmp.Or(errTheirs, errOurs); err != nil || ours.IsFile() && ours.Sum == theirs.Sum {
		return err
	}
	return errors.New("a different one is here, and stays")
}

// place gives a file its name only once it is whole.
func place(to *os.Root, name string, source io.Reader, info fs.FileInfo) error {
	if err := to.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	partial := path.Join(path.Dir(name), swap.Prefix+"import") // which no task sees
	_ = to.Remove(partial)                                     // what a crash left; the open reports if it stays
	f, err := to.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()&0o755|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, source)
	if err = cmp.Or(err, f.Close(), to.Chtimes(partial, time.Time{}, info.ModTime())); err != nil {
		return errors.Join(err, to.Remove(partial))
	}
	return to.Rename(partial, name)
}
