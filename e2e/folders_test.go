package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/examples/scripted"
)

// outsideFolder returns a folder named docs, with a secret in it and one beside it.
func outsideFolder(t *testing.T) string {
	docs := filepath.Join(config.RealPath(t.TempDir()), "docs")
	for name, content := range map[string]string{"a.txt": "alpha\n", "sub/b.txt": "beta\n", ".env": "SECRET", "../docs-beside/c": "SECRET"} {
		writeFile(t, filepath.Join(docs, name), content)
	}
	linkTo(t, "../docs-beside/c", filepath.Join(docs, "out"))
	linkTo(t, ".env", filepath.Join(docs, "barred"))
	return docs
}

func TestAFolderGrantedForReadingIsSeenEverywhereAndChangedNowhere(t *testing.T) {
	onlyWithContainers(t)
	t.Parallel()
	docs := outsideFolder(t)
	h := newHome(t, scripted.Steps(
		use("list_files", args{"recursive": true}),
		use("read_file", args{"path": docs + "/sub/b.txt"}),
		use("run_python", args{"code": `
import errno
for name, mode in ("a.txt", "r"), ("a.txt", "w"), ("new", "w"), ("out", "r"), ("barred", "r"), (".env", "r"):
    try: print(name, open(".folders/docs/" + name, mode).read().strip())
    except OSError as e: print(name, errno.errorcode[e.errno])`}),
		use("run_shell", args{"command": `echo "top: $(ls -A)"; cd .folders/docs; cat * .e*; echo $(ls -A); echo x >>a.txt; rmdir ../docs; chmod 700 sub; mkdir ../more; true`}),
		use("write_file", args{"path": docs + "/a.txt", "content": "x"}),
		say("Done."),
	))
	before := treeOf(t, docs)
	h.do("folders", "add", docs).exits(0).says(".folders/docs")
	h.killBroker()
	h.run("Look at my documents")
	results := h.results()
	contains(t, results[0], ".folders/docs/sub/b.txt")
	contains(t, results[1], "beta")
	contains(t, results[2], "a.txt alpha\na.txt EROFS\nnew EROFS\nout EPERM\nbarred ENOENT\n.env ENOENT\n")
	contains(t, results[3], "top: \n", "alpha", "a.txt barred out sub\n", "a.txt: Read-only", "'sub': Read-only", "more", "busy")
	contains(t, results[4], "has not granted writing")
	if all := strings.Join(results, ""); strings.Contains(all, "SECRET") || len(h.pending()) > 0 {
		t.Fatalf("a secret was read, or something waits: %s", all)
	}
	wantTree(t, docs, before)
	h.do("audit", "list").says("Grant read of " + docs)

	h.python(`tools.read_file(path=".folders/docs/out")`).exits(3)
	contains(t, h.request().Summary, "docs-beside/c")
}

func TestAFolderGrantedForWritingIsDraftedLikeTheWorkspace(t *testing.T) {
	onlyWithContainers(t)
	t.Parallel()
	h, docs := newHome(t, nil), outsideFolder(t)
	before := treeOf(t, docs)
	h.do("folders", "add", docs).exits(0)
	h.do("folders", "add", docs+"/", "--write").exits(0)
	if folders := decode[[]api.Folder](h.do("folders", "list", "--json")); len(folders) != 1 || !folders[0].Write {
		t.Fatalf("the folders are %+v", folders)
	}
	h.do("exec", "--lang", "shell", "-c", "cd .folders/docs; echo more >>a.txt; mv sub moved; git init -q; git -c user.name=A -c user.email=a@b commit -qm First --allow-empty").exits(3)
	contains(t, strings.Join(reviewLines(h.request()), "\n"), "modified "+docs+"/a.txt", "moved "+docs+"/sub/ "+docs+"/moved/", "history "+docs+"/: new branch", "folded "+docs+"/.git/")
	wantTree(t, docs, before)
	h.allow().ends(api.Done)
	contains(t, readFile(t, docs+"/a.txt")+readFile(t, docs+"/moved/b.txt"), "alpha\nmore\nbeta\n")
	h.do("undo").exits(0)
	wantTree(t, docs, before)
}

func TestTheGrantOfAFolderEndsAtOnce(t *testing.T) {
	onlyWithContainers(t)
	t.Parallel()
	docs, cat := outsideFolder(t), use("run_shell", args{"command": "cat .folders/docs/a.txt"})
	h := newHome(t, scripted.Steps(cat, use("ask_owner", args{"question": "Go on?"}), cat, use("read_file", args{"path": docs + "/a.txt"})))
	folder := decode[api.Folder](h.do("folders", "add", "--json", docs).exits(0))
	h.run("Read twice").ends(api.Waiting)
	h.do("grants", "revoke", folder.Grant).exits(0)
	h.allow().ends(api.Waiting)
	contains(t, h.results()[0], "alpha")
	contains(t, h.results()[2], "No such file")
	contains(t, h.request().Summary, docs+"/a.txt")
	h.do("folders", "remove", docs).exits(1).says("not a granted folder")
}

func TestSomeFoldersCannotBeGranted(t *testing.T) {
	t.Parallel()
	h, docs := newHome(t, nil), outsideFolder(t)
	writeFile(t, docs+"/.ssh/key", "SECRET")
	linkTo(t, ".ssh", docs+"/keys")
	for name, why := range map[string]string{
		docs + "/.ssh": "blacklisted", docs + "/keys": "blacklisted", h.dir + "/state": "blacklisted", docs + "/a.txt": "not a folder",
		docs + "/none": "no such file", h.path(""): "in the workspace", filepath.Dir(h.dir): "Factotum's own", "/": "Factotum's own", "": "empty",
	} {
		h.do("folders", "add", name).says(why)
	}
	h.do("folders", "list").says("No folder is granted")

	h.do("folders", "add", docs).exits(0)
	h.set("Tools", args{"File": args{"RequireApprovalOutsideWorkspace": false}})
	h.do("folders", "add", docs+"/sub").exits(1).says("RequireApprovalOutsideWorkspace")
	h.python(`tools.read_file(path="` + docs + `/a.txt")`).exits(1).says("RequireApprovalOutsideWorkspace")
	h.python(`open(".folders/docs/a.txt")`).exits(1).says("No such file")
	h.do("folders", "remove", docs).exits(0)
}
