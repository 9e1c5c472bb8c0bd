package swap

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/factotum/factotum/appliance/workspace/content"
)

func FuzzMovesReadBackWhateverTheirNames(f *testing.F) {
	f.Add("a \"b\"\n\xff", "../target\r", uint32(fs.ModeSymlink), int64(7))
	name := filepath.Join(f.TempDir(), "moves")
	f.Fuzz(func(t *testing.T, path, sum string, mode uint32, size int64) {
		moves := []Move{{Path: path, Old: content.Version{Mode: fs.FileMode(mode), Size: size, Sum: sum}}, {Path: sum}}
		if err := WriteMoves(name, path, moves); err != nil {
			t.Fatal(err)
		}
		if title, got, err := ReadMoves(name); err != nil || title != path || !slices.Equal(got, moves) {
			t.Fatalf("%q, %+v, %v", title, got, err)
		}
		if err := os.WriteFile(name, []byte(path), 0o600); err != nil {
			t.Fatal(err)
		}
		_, _ = readJournal(name) // a damaged one must not bring the start down
	})
}
