package code

import (
	"slices"
	"strings"
	"testing"
)

func TestImportsAreThoseThatAreSureToRun(t *testing.T) {
	for source, want := range map[string]string{
		"import os, numpy as np\nfrom matplotlib.pyplot import plot": "os numpy matplotlib",
		"import a.b; import c # import d\r\n":                        "a c",
		"try:\n    import yaml\nexcept ImportError: pass":            "",
		"text = '''\nimport taxes\nfrom here on\n'''\nimport e":      "e",
		"print('a; import b')\nfrom . import f\nimport":              "",
	} {
		if got := strings.Join(imports(source), " "); got != want {
			t.Errorf("%q imports %q, want %q", source, got, want)
		}
	}
	if !slices.IsSorted(wasmModules()) {
		t.Error("the modules are not sorted")
	}
}

func FuzzImports(f *testing.F) {
	f.Add("import a.b as c, d; from e import (f,\n g)\n'''")
	f.Fuzz(func(t *testing.T, source string) {
		for _, module := range imports(source) {
			if module == "" || !strings.Contains(source, module) {
				t.Fatalf("%q is not in %q", module, source)
			}
		}
	})
}
