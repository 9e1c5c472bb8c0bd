package home

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace/text"
)

var errSavedMeanwhile = errors.New("it keeps changing")

// Lines is Read for a text that is to be taken line by line, as Edit gives it.
func (f Folder) Lines(name string) (string, error) {
	content, err := f.Read(name)
	return text.WithLineFeeds(content), err
}

// Edit replaces a file's text with what change makes of it, in the same
// encoding. If the owner saves the file meanwhile, it starts again from that.
func (f Folder) Edit(name string, change func(string) string) error {
	return f.EditInParts(name, func(string) bool { return false }, change)
}

// EditInParts is Edit for a file that may be too long to hold. It gives change
// about a MiB at a time, cut before a line that begins an entry.
func (f Folder) EditInParts(name string, begins func(line string) bool, change func(string) string) (err error) {
	for range 5 {
		if err = f.edit(name, begins, change); !errors.Is(err, errSavedMeanwhile) {
			return err
		}
	}
	return fmt.Errorf("%s cannot be written: %w", f.Path(name), err)
}

func (f Folder) edit(name string, begins func(string) bool, change func(string) string) error {
	path := f.Path(name)
	before, _ := os.Lstat(path) // opening says what is wrong
	if before != nil && before.Size() > Limit(name) {
		return fmt.Errorf("%s is larger than the limit of %d bytes", path, Limit(name))
	}
	old := io.NewSectionReader(strings.NewReader(""), 0, 0)
	if file, err := statefile.Open(path, os.O_RDONLY, 0); err == nil {
		defer file.Close()
		old = io.NewSectionReader(file, 0, Limit(name))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var next *renameio.PendingFile
	var read, copied int64
	for data, err := range parts(old, begins) {
		content, form, ok := text.Decode(data)
		if err != nil || !ok {
			return cmp.Or(err, errNotText(path))
		}
		start := read
		content, read = text.WithLineFeeds(content), read+int64(len(data))
		changed := change(content)
		if changed == content {
			continue
		}
		if next == nil {
			if next, err = renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600)); err != nil {
				return err
			}
			defer next.Cleanup() //nolint:errcheck // it fails only after the write has
		}
		if _, err := io.Copy(next, io.MultiReader(io.NewSectionReader(old, copied, start-copied), strings.NewReader(form.Mark+form.Encode(changed)))); err != nil {
			return err
		}
		copied = read
	}
	if next == nil {
		return nil
	}
	_, err := io.Copy(next, io.NewSectionReader(old, copied, read-copied))
	if err := errors.Join(err, next.Sync()); err != nil {
		return err
	}
	if now, _ := os.Lstat(path); !sameVersion(before, now) {
		return errSavedMeanwhile
	}
	if err := next.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return statefile.SyncDir(filepath.Dir(path))
}

// parts yields at least one. A file in UTF-16 has no line that begins an entry, and so comes whole.
func parts(file io.Reader, begins func(string) bool) iter.Seq2[[]byte, error] {
	const size = 1 << 20
	return func(yield func([]byte, error) bool) {
		var part []byte
		for lines := bufio.NewReader(file); ; {
			line, err := lines.ReadBytes('\n')
			if len(part) >= size && begins(string(line)) {
				if !yield(part, nil) {
					return
				}
				part = part[:0]
			}
			if part = append(part, line...); errors.Is(err, io.EOF) {
				yield(part, nil)
				return
			} else if err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

func sameVersion(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func errNotText(path string) error { return fmt.Errorf("%s is not text; save it as UTF-8", path) }

// WithArchives names a file of events after its archives, the oldest first.
func (f Folder) WithArchives(name string) (names []string, err error) {
	archives, err := os.ReadDir(f.Path(api.ArchiveFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, a := range archives {
		if strings.HasPrefix(a.Name(), strings.TrimSuffix(name, ".md")+"-") && strings.HasSuffix(a.Name(), ".md") {
			names = append(names, filepath.Join(api.ArchiveFolder, a.Name()))
		}
	}
	return append(names, name), nil
}
