package runtimes

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed native/*.py native/factotum/*.py native/*.js
var native embed.FS

// Native returns the files that give Python in a container its tools. They are
// those of WebAssembly's Python, over another way to the broker. One more sends
// Node's fetch through the proxy.
func Native() map[string]string {
	shared, _ := Guest.ReadFile("python/factotum/tools.py") // reading embedded files cannot fail
	files := map[string]string{"factotum/tools.py": string(shared)}
	_ = fs.WalkDir(native, "native", func(name string, e fs.DirEntry, _ error) error {
		if data, _ := native.ReadFile(name); !e.IsDir() {
			files[strings.TrimPrefix(name, "native/")] = string(data)
		}
		return nil
	})
	return files
}
