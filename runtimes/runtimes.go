// Package runtimes holds what runs inside sandboxes: our own guest code, and
// the pins of the interpreters and libraries that it runs on.
package runtimes

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Guest holds the code that prepares each interpreter, under python/ and javascript/.
//
//go:embed python/*.py python/factotum/*.py javascript/*.js
var Guest embed.FS

//go:embed package.json package-lock.json
var manifest embed.FS

// sums pins every installed file that is used, in the format of sha256sum.
//
//go:embed sha256sums
var sums string

// Version changes whenever the guest code or a pin does.
func Version() string { return digest(Guest, manifest) }

func digest(trees ...embed.FS) string {
	hash := sha256.New()
	fmt.Fprint(hash, sums)
	for _, tree := range trees {
		// Reading embedded files cannot fail, and a folder adds only its name.
		_ = fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, _ error) error {
			data, _ := tree.ReadFile(name)
			fmt.Fprintf(hash, "%s %d %s", name, len(data), data)
			return nil
		})
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// ReadFile returns a file of a package that Install put in dir, having checked
// it against its pin. A file with no pin does not exist.
func ReadFile(dir, name string) ([]byte, error) {
	for pinned, sum := range pins() {
		if pinned != name {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, "node_modules", name))
		if err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != sum {
			return nil, fmt.Errorf("%s is missing or does not match its pinned SHA-256: delete %s to install it afresh", name, dir)
		}
		return data, nil
	}
	return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

func pins() iter.Seq2[string, string] {
	return func(yield func(name, sum string) bool) {
		for line := range strings.Lines(sums) {
			sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
			if !yield(name, sum) {
				return
			}
		}
	}
}
