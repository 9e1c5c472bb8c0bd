package code

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/factotum/factotum/appliance/tool"
)

//go:embed wasm_modules.txt
var wasmModuleList string

// wasmModules are the modules that work in WebAssembly's Python, sorted.
var wasmModules = sync.OnceValue(func() []string { return strings.Fields(wasmModuleList) })

// needsContainer reports whether Python is sure to import a module that
// WebAssembly lacks. An indented import may have a fallback, and does not count.
func needsContainer(c *tool.Call, source string) bool {
	return slices.ContainsFunc(imports(source), func(module string) bool {
		if _, works := slices.BinarySearch(wasmModules(), module); works {
			return false
		}
		_, errFile := c.Draft.Lstat(module + ".py")
		_, errFolder := c.Draft.Lstat(module)
		return errFile != nil && errFolder != nil
	})
}

// imports returns the modules that unindented statements import, outside long strings.
func imports(source string) (modules []string) {
	quoted := false
	for line := range strings.Lines(source) {
		code, _, _ := strings.Cut(line, "#")
		for statement := range strings.SplitSeq(code, ";") {
			words := strings.Fields(statement)
			if quoted || len(words) < 2 || line[0] == ' ' || line[0] == '\t' || words[0] != "import" && words[0] != "from" {
				break
			}
			names := words[1]
			if words[0] == "import" {
				names = strings.Join(words[1:], " ")
			}
			for name := range strings.SplitSeq(names, ",") {
				if parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == ' ' || r == '\\' }); len(parts) > 0 {
					modules = append(modules, parts[0])
				}
			}
		}
		quoted = quoted != ((strings.Count(line, `"""`)+strings.Count(line, `'''`))%2 == 1)
	}
	return modules
}
