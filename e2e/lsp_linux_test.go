package e2e

import (
	"path/filepath"
	"testing"
)

func TestTheLanguageServerIsOffUntilItIsTurnedOnAndThenAnswersFromPyright(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("shapes.py", "def area(side: int) -> int:\n    return side * side\n")
	h.write("my main.py", "from shapes import area\n\nprint('🙂', area(2))\narea('two')\n")
	const script = `
ask = lambda **more: print(tools.language_server(path="my main.py", **more))
ask(ask="definition", symbol="area", line=3)
ask(ask="references", symbol="area")
ask(ask="diagnostics")
tools.edit_file(path="my main.py", old="'two'", new="2")
ask(ask="diagnostics")`
	h.python(script).exits(1).says("language_server is optional and off")
	h.set("Tools", args{"Lsp": args{"Enabled": true}})
	h.python(script).exits(1).says("pyright-langserver: command not found", "install it")

	pyright, _ := filepath.Abs("node_modules/pyright")
	h.do("folders", "add", pyright).exits(0)
	h.set("Tools", args{"Lsp": args{"Enabled": true, "Servers": []args{{"Command": "node .folders/pyright/langserver.index.js --stdio", "Extensions": []string{".py"}}}}})
	h.python(script).exits(3).says("shapes.py:1: def area(side: int) -> int:\n", "my main.py:4: area('two')\n", "my main.py:4: error: Argument of type", "The server found none.")
}
