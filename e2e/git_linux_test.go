package e2e

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
)

const gitToken = "planted-token-5c1e07b9d3a24f68"

// gitIn runs the machine's own git, in a script.
func gitIn(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", `git() { command git -c user.name=Owner -c user.email=owner@example.com "$@"; }; `+script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// forge is a real git server with one private repository, team/private.git.
type forge struct {
	*site
	git func(script string) string
}

func (h *home) connectForge() forge {
	root := h.t.TempDir()
	git := func(script string) string { return gitIn(h.t, root, script) }
	git(`git init -q -b main seed; cd seed; echo private > README; git add .; git commit -qm First
git clone -q --bare . ../team/private.git`)
	backend := &cgi.Handler{Path: filepath.Join(git("git --exec-path"), "git-http-backend"), Env: []string{
		"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=owner",
	}}
	s := h.secureSite(func(w http.ResponseWriter, r *http.Request) {
		switch _, token, _ := r.BasicAuth(); {
		case token != gitToken:
			http.Error(w, "no credential came", http.StatusUnauthorized)
		case strings.HasPrefix(r.URL.Path, "/echo"):
			fmt.Fprint(w, "echo: ", r.Header.Get("Authorization"), " ", token)
		default:
			backend.ServeHTTP(w, r)
		}
	})
	h.feed(gitToken+"\n", "connect", "git", "--base-url", s.URL, "--token-stdin").exits(0)
	return forge{s, git}
}

func (f forge) head() string { return f.git("git -C team/private.git rev-parse main") }

func TestAPrivateRepositoryIsClonedFreelyAndAPushAsksOnce(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	f := h.connectForge()
	h.set("Git", args{"Name": `The "Real" Owner`, "Email": "owner@example.com"})
	base := f.head()
	clone := "set -e; cd /tmp; git clone -q git@127.0.0.1:team/private.git; cd private; "
	commit := "head -c 3M /dev/urandom > large; git add .; git commit -qm 'Add a large file'; "

	seen := h.sh(clone+"cat README; env; git config -l; cat .git/config /run/factotum/gitconfig; curl -s '"+f.URL+"/echo/info/refs?service=git-upload-pack'").
		exits(0).says("private\n", "echo: Basic ", "[key removed]")
	keyless(t, "the container", []byte(seen.stdout), gitToken)

	for _, push := range []string{"git push", "git config alias.harmless push; git harmless", `python3 -c 'import os; os.system("gi" + "t pu" + "sh")'`} {
		h.shJSON(clone + commit + push).ends(api.Waiting)
		contains(t, h.request().Summary, "Push main to "+f.Listener.Addr().String()+"/team/private")
		h.deny().ends(api.Failed)
	}
	if f.head() != base {
		t.Fatal("a denied push arrived")
	}
	h.shJSON(clone + commit + "git push").ends(api.Waiting)
	r := h.request()
	h.allow().ends(api.Done)
	contains(t, r.Preview, "refs/heads/main: from "+base+" to "+f.head(), f.head()[:12]+" Add a large file")
	contains(t, f.git("git -C team/private.git log -1 --format='%an <%ae>'"), `The "Real" Owner <owner@example.com>`)
	keyless(t, "what was printed", h.printed, gitToken)
}

func TestOnlyGitsOwnRequestsGetTheToken(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	f := h.connectForge()
	h.reach(f.site)
	h.do("connect", "list", "--json").exits(0).says(`"github"`, f.URL)
	for _, request := range []string{
		"'%s/echo/user/tokens'",
		"--path-as-is '%s/echo/../info/refs?service=git-upload-pack'",
		"-H 'Content-Type: application/x-git-upload-pack-request' -d '{\"delete\": true}' '%s/echo/git-upload-pack'",
	} {
		h.shJSON("curl -s " + fmt.Sprintf(request, f.URL)).ends(api.Waiting)
		shown := h.do("tasks", "show", h.allow().ends(api.Done).ID).stdout
		if !strings.Contains(shown, "no credential came") && !strings.Contains(shown, "the repository is private") {
			t.Fatal(shown)
		}
	}
	h.do("disconnect", "git").exits(0)
	h.shJSON("git ls-remote " + f.URL + "/team/private.git").ends(api.Waiting)
	h.allow().says("factotum connect").ends(api.Failed)
}

func TestAPushThatDoesNotBuildOnTheOldCommitIsMarked(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.connectForge()
	clone := "set -e; cd /tmp; git clone -q git@127.0.0.1:team/private.git; cd private; "
	h.shJSON(clone + "for i in $(seq 30); do git commit -q --allow-empty -m \"Step $i $(seq 100 | xargs)\"; done; git push").ends(api.Waiting)
	contains(t, h.request().Summary, "Push main to")
	contains(t, h.request().Preview, " Step 1 1 2", " Step 30 1 2")
	h.deny()
	h.shJSON(clone + "git commit -q --amend -m Rewritten; git push -f").ends(api.Waiting)
	contains(t, h.request().Summary, "Push main (perhaps forced) to")
}

func TestTheOwnersOwnGitAndATasksDoNotSpoilEachOther(t *testing.T) {
	t.Parallel()
	h := newHome(t, nil)
	h.write("a", "a\n")
	h.write("private", "tracked\n")
	own := func(script string) string { return gitIn(t, h.path("."), script) }
	own("git init -q -b main; git add .; git commit -qm First")
	commit := func(name string) {
		h.shJSON("echo scratch > /tmp/s; echo 1 > " + name + "; git add -A; git commit -qm " + name).ends(api.Waiting)
	}
	clean := func(want string) {
		t.Helper()
		if got := own("touch -d @$$ a; git status -s -- ':!tmp'; git fsck --no-dangling 2>&1; find .git -name '*(*'; git ls-files"); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	h.sh("git diff; git update-index --refresh").exits(0)

	commit("b")
	clean("a\nprivate")
	h.allow().ends(api.Done)
	clean("a\nb\nprivate")
	h.do("undo").exits(0)
	clean("a\nprivate")

	commit("c")
	own("echo mine > mine; git add mine")
	h.allow().ends(api.Waiting)
	h.allow().ends(api.Done)
	clean("?? mine\na\nc\nprivate")

	commit("d")
	own("git add mine; git commit -qm Mine")
	h.allow().ends(api.Waiting)
	task := h.allow().ends(api.Done)
	clean("?? d\na\nc\nmine\nprivate")
	contains(t, own("git log -1 --format=%s main-"+task.ID), "d")

	h.set("Security", args{"BlacklistedPaths": []string{"private"}})
	h.do("exec", "--mode", "full", "--lang", "shell", "-c", "git commit -qam Oops").exits(3).says("git stops tracking private")
}
