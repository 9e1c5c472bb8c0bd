package runtimes

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed native/*.py native/factotum/*.py
var native embed.FS

// Native returns the files that give Python in a container its tools. They are
// those of WebAssembly's Python, over another way to the broker.
func Native() map[string]string {
	shared, _ := Guest.ReadFile("python/factotum/tools.py") // reading embedded files cannot fail
	files := map[string]string{"python/factotum/tools.py": string(shared)}
	_ = fs.WalkDir(native, "native", func(name string, e fs.DirEntry, _ error) error {
		if data, _ := native.ReadFile(name); !e.IsDir() {
			files["python"+strings.TrimPrefix(name, "native")] = string(data)
		}
		return nil
	})
	return files
}
