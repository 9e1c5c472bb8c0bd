package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

func onlyWithContainers(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("containers need Linux")
	}
}

// treeOf spells each path below a folder with its mode, and its content or target.
func treeOf(t *testing.T, root string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if name == "tmp" {
			return fs.SkipDir
		}
		info, err := e.Info()
		switch at := filepath.Join(root, name); {
		case err != nil:
		case e.IsDir():
			tree[name] = info.Mode().String()
		case e.Type() == fs.ModeSymlink:
			tree[name], err = os.Readlink(at)
		default:
			tree[name] = info.Mode().String() + " " + readFile(t, at)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func wantTree(t *testing.T, root string, want map[string]string) {
	t.Helper()
	if got := treeOf(t, root); !maps.Equal(got, want) {
		t.Fatalf("%s holds\n%.3000q, want\n%.3000q", root, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// reviewLines spells each line of a review as "kind from path: note".
func reviewLines(r api.Request) (lines []string) {
	for _, c := range r.Changes {
		line := strings.Join(strings.Fields(fmt.Sprint(c.Kind, " ", c.From, " ", c.Path)), " ")
		lines = append(lines, strings.TrimSuffix(line+": "+c.Note, ": "))
	}
	return lines
}

func wantLines(t *testing.T, r api.Request, want ...string) {
	t.Helper()
	if got := reviewLines(r); !slices.Equal(got, want) {
		t.Fatalf("the review is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func linkTo(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

func TestWebAssemblyTheShellAndFileToolsShareOneDraft(t *testing.T) {
	onlyWithContainers(t)
	t.Parallel()
	h := newHome(t, scripted.Steps(
		use("run_python", args{"code": `
open("one.txt", "w").write("wasm\n")
open("image.bin", "wb").write(bytes(range(256)))
open("old/kept.txt", "a").write("wasm\n")`}),
		use("run_shell", args{"command": `set -e
echo shell >>one.txt; chmod 644 one.txt; printf '\0\1' >>image.bin; chmod 600 image.bin
mv old new; mv a.txt b.txt; rm gone.txt link; chmod 755 run.sh; ln -s one.txt link`}),
		use("read_file", args{"path": "link"}),
		use("edit_file", args{"path": "new/kept.txt", "old": "wasm", "new": "tool"}),
		use("run_python", args{"code": `import os; print(os.path.getsize("image.bin"), os.path.exists("old"), open("new/kept.txt").read().split())`}),
		say("Done."),
	))
	for name, content := range map[string]string{"a.txt": "a\n", "gone.txt": "gone\n", "run.sh": "true\n", "old/kept.txt": "kept\n", "old/deep/same.txt": "same\n"} {
		h.write(name, content)
	}
	linkTo(t, "a.txt", h.path("link"))
	before := treeOf(t, h.path(""))

	task := h.run("Work on the files").ends(api.Waiting)
	contains(t, h.results()[2], "wasm\nshell\n")
	contains(t, h.results()[4], "258 False ['kept', 'tool']")
	wantLines(t, h.request(), "moved a.txt b.txt", "deleted gone.txt", "added image.bin: binary",
		"modified link: link to one.txt; was a link to a.txt", "moved old/ new/: with 1 unchanged file", "moved old/kept.txt new/kept.txt",
		"added one.txt", "modified run.sh: mode -rw-r--r-- becomes -rwxr-xr-x")
	h.do("approvals", "show", h.request().ID).says("moved old/ to new/", " kept\n  │ +tool\n")
	wantTree(t, h.path(""), before)

	h.allow().ends(api.Done)
	image := make([]byte, 258)
	for i := range image {
		image[i] = byte(i)
	}
	wantTree(t, h.path(""), map[string]string{
		"b.txt": before["a.txt"], "image.bin": "-rw------- " + string(image), "link": "one.txt", "one.txt": "-rw-r--r-- wasm\nshell\n",
		"new": before["old"], "new/deep": before["old/deep"], "new/deep/same.txt": before["old/deep/same.txt"],
		"new/kept.txt": "-rw-r--r-- kept\ntool\n", "run.sh": "-rwxr-xr-x true\n",
	})
	h.do("undo", task.ID).exits(0)
	wantTree(t, h.path(""), before)
}

func TestApplyingNeverWritesThroughALink(t *testing.T) {
	onlyWithContainers(t)
	t.Parallel()
	h, outside := newHome(t, nil), t.TempDir()
	writeFile(t, filepath.Join(outside, "a"), "outside")
	h.write("folder/a", "old")
	h.write("file", "old")
	linkTo(t, outside, h.path("out"))
	before := treeOf(t, outside)
	h.do("exec", "--lang", "shell", "-c", "echo 1 >folder/a; echo 2 >file; unlink out; mkdir out; echo 3 >out/a").exits(3)

	for name, target := range map[string]string{"folder": outside, "file": filepath.Join(outside, "a")} {
		if err := os.RemoveAll(h.path(name)); err != nil {
			t.Fatal(err)
		}
		linkTo(t, target, h.path(name))
	}
	h.allow().ends(api.Waiting)
	shown := h.do("approvals", "show", h.request().ID).stdout
	if n := strings.Count(shown, "the task's version is saved as file ("); n != 1 {
		t.Fatalf("the conflict is told %d times:\n%s", n, shown)
	}
	h.allow().ends(api.Done)
	h.holds("out/a", "3\n")
	wantTree(t, outside, before)
	h.do("undo").exits(0)
	wantTree(t, outside, before)
}

func TestWhatAContainerLeavesInItsScratchStopsNothing(t *testing.T) {
	onlyWithContainers(t)
	t.Parallel()
	h := newHome(t, scripted.Steps(
		use("run_shell", args{"command": `set -e
mkdir -p /tmp/odd/locked; cd /tmp/odd; mkfifo pipe; python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind("socket")'
echo 1 >locked/a; chmod 555 locked; echo 2 >tool; chmod 4755 tool; cp -r locked ~/cache; mkfifo ~/pipe`}),
		use("read_file", args{"path": "/tmp/odd/pipe"}),
		use("write_file", args{"path": "/tmp/odd/socket", "content": "x"}),
		use("search_files", args{"path": "/tmp/odd", "query": "2"}),
		use("run_python", args{"code": `import os; os.rename(tools.list_files(path="/tmp", pattern="odd")[0]["path"], "odd"); open("odd/pipe")`}),
		say("Done."),
	))
	task := h.run("Leave things about").ends(api.Waiting)
	contains(t, h.results()[1], "it is a pipe")
	contains(t, h.results()[2], "it is a pipe")
	contains(t, h.results()[3], "tool:1: 2")
	contains(t, h.results()[4], "odd/pipe", "Error")
	h.allow()
	wantTree(t, h.path(""), map[string]string{"odd": "drwxr-xr-x", "odd/locked": "drwxr-xr-x", "odd/locked/a": "-rw-r--r-- 1\n", "odd/tool": "-rwxr-xr-x 2\n"})
	eventually(t, "the scratch is gone", func() bool {
		_, err := os.Lstat(h.path("tmp/" + task.ID))
		return err != nil
	})
}
