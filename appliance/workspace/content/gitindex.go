package content

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

const mostIndex = 64 << 20

// indexSum identifies git's index by what is staged in it, or returns "" for
// any other file. The rest is a cache of file times, which even `git status` rewrites.
func indexSum(f *os.File, size int64) string {
	var start [8]byte
	_, _ = f.ReadAt(start[:], 0)
	// The names of version 4 are compressed, and can unpack to any size.
	if !bytes.HasPrefix(start[:], []byte("DIRC\x00\x00\x00")) || start[7] > 3 || size > mostIndex {
		return ""
	}
	var staged index.Index
	if index.NewDecoder(io.NewSectionReader(f, 0, size)).Decode(&staged) != nil {
		return ""
	}
	hash := sha256.New()
	for _, e := range staged.Entries {
		fmt.Fprintf(hash, "%q %o %s %d %t %t\n", e.Name, e.Mode, e.Hash, e.Stage, e.SkipWorktree, e.IntentToAdd)
	}
	return fmt.Sprintf("index:%x", hash.Sum(nil))
}
