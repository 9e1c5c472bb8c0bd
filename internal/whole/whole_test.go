package whole_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/factotum/factotum/internal/whole"
)

func TestAFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	dir := t.TempDir()
	name, failure := filepath.Join(dir, "plan"), errors.New("cut short")
	write := func(text string, result error) error {
		return whole.Write(name, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return errors.Join(err, result)
		})
	}
	if first, second := write("old", nil), write("new", failure); first != nil || !errors.Is(second, failure) {
		t.Fatalf("the writes gave %v and %v", first, second)
	}
	content, _ := os.ReadFile(name)
	if entries, _ := os.ReadDir(dir); string(content) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %q, among %v", content, entries)
	}
}

func TestAnErrorNamesTheFileThatWasAskedFor(t *testing.T) {
	name := filepath.Join(t.TempDir(), "missing", "plan")
	err := whole.Write(name, func(io.Writer) error { return nil })
	if want := "write " + name + ": no such file or directory"; !errors.Is(err, fs.ErrNotExist) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
