package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func TestFileToolsKeepAFileAsItWasSaved(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	files := map[string][2]string{
		"lf.txt":    {"a\nNord\nb\n", "a\nSüd\nc\nö"},
		"crlf.txt":  {"a\r\nNord\r\nb\r\n", "a\r\nSüd\r\nc\r\nö"},
		"bom.txt":   {"\ufeffa\nNord\nb\n", "\ufeffa\nSüd\nc\nö"},
		"utf16.txt": {"\xff\xfeN\x00o\x00r\x00d\x00\n\x00b\x00", "\xff\xfeS\x00\xfc\x00d\x00\n\x00c\x00\xf6\x00"},
	}
	for name, content := range files {
		h.write(name, content[0])
	}
	h.do("exec", "--mode", "full", "-c", `
for hit in tools.search_files(query="nord"):
    tools.edit_file(path=hit["path"], old="Nord\nb", new="Süd\nc")
    tools.write_file(path=hit["path"], content="ö", append=True)`).exits(0)
	for name, content := range files {
		h.holds(name, content[1])
	}

	h.write("excel.csv", "Nord;K\xf6ln\n")
	for _, call := range []string{`edit_file(path="excel.csv", old="Nord", new="Süd")`, `write_file(path="excel.csv", content="ü", append=True)`, `read_file(path="excel.csv")`} {
		h.python("tools." + call).exits(1).says("not UTF-8")
	}
	h.do("exec", "--mode", "full", "-c", `tools.edit_file(path="excel.csv", old="Nord", new="West")`).exits(0)
	h.holds("excel.csv", "West;K\xf6ln\n")
	h.write("mac.txt", "x\rKiel\rKiel\r")
	h.python(`print([hit["line"] for hit in tools.search_files(query="kiel")])`).exits(0).says("[2, 3]")
}

func TestFileToolsSayWhatIsWrongOrLeftOut(t *testing.T) {
	t.Parallel()
	var long strings.Builder
	for i := range 5000 {
		fmt.Fprintln(&long, "line", i+1)
	}
	calls := []struct {
		tool string
		args args
		want string
	}{
		{"read_file", args{"path": "long.txt"}, "of 5000; go on with offset"},
		{"read_file", args{"path": "long.txt", "offset": 4999, "limit": 1}, "line 4999\n[lines 4999 to 4999 of 5000"},
		{"read_file", args{"path": "long.txt", "offset": 6000}, "has only 5000 lines"},
		{"read_file", args{"path": "a.bin"}, "not a text file"},
		{"read_file", args{"path": "huge.txt"}, "Limits.FileReadMiB"},
		{"edit_file", args{"path": "long.txt", "old": "line 1", "new": "x"}, "occurs 1111 times"},
		{"edit_file", args{"path": "long.txt", "old": "absent", "new": "x"}, "is not in long.txt"},
		{"search_files", args{"query": "LINE"}, "the matches after the first 200"},
		{"search_files", args{"query": "absent"}, "huge.txt is larger than"},
		{"search_files", args{"query": "Köln"}, "excel.csv is not UTF-8"},
		{"search_files", args{"query": `^line 49\d9$`, "regex": true, "path": "long.txt"}, "long.txt:4909: line 4909"},
		{"list_files", args{"recursive": true, "pattern": "*.CSV"}, "in/excel.csv (5 bytes)"},
		{"move_file", args{"from": "a.bin", "to": "long.txt"}, "exists already"},
		{"delete_file", args{"path": "in"}, "not empty"},
	}
	var reply scripted.Reply
	for _, c := range calls {
		reply = reply.And(c.tool, c.args)
	}
	h := newHome(t, scripted.Steps(reply, say("Done.")))
	h.set("Limits", args{"FileReadMiB": 1})
	h.write("long.txt", long.String())
	h.write("a.bin", "\x00\x01")
	h.write("in/excel.csv", "K\xf6ln\n")
	h.write("huge.txt", strings.Repeat("x", 1<<20+1))
	h.run("Look around").ends(api.Failed)
	for i, c := range calls {
		contains(t, h.results()[i], c.want)
	}
}

func TestFileToolsMoveAndDeleteAndShareTmpWithScripts(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("a/b.txt", "b")
	h.write("old/c.txt", "c")
	h.do("exec", "--mode", "full", "-c", `
tools.write_file(path="/tmp/only-this-task.txt", content="scratch")
print(open("/tmp/only-this-task.txt").read(), len(tools.list_files(path="/tmp")))
tools.move_file(**{"from": "a", "to": "new/place"})
tools.delete_file(path="old", recursive=True)`).exits(0).says("scratch 1")
	h.holds("new/place/b.txt", "b")
	h.holds("a/b.txt", missing)
	h.holds("old/c.txt", missing)
}

func TestAReadThatCouldNotEvenBeDescribedFailsItsTask(t *testing.T) {
	t.Parallel()
	h := newHome(t, scripted.Steps(use("read_file", args{"path": `C:\notes.txt`}), say("I read it.")))
	contains(t, h.run("Read my notes").ends(api.Failed).Failures[0], "Windows")
}
