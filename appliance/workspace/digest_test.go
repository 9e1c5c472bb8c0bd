package workspace

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
)

func script(t *testing.T, dir, text string) {
	t.Helper()
	cmd := exec.Command("bash", "-ec", `commit() { git add -A; git commit -q --allow-empty -m "$1"; }
		fill() { mkdir -p $1; for i in $(seq $2); do echo $1 $i >$1/$i; done; }
		`+text)
	cmd.Dir, cmd.Env = dir, []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Ann", "GIT_AUTHOR_EMAIL=a@b", "GIT_COMMITTER_NAME=Ann", "GIT_COMMITTER_EMAIL=a@b",
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// worked gives the owner what one script makes, and the draft what another makes of that.
func worked(t *testing.T, owners, tasks string) *fixture {
	f := setup(t, nil)
	script(t, f.root, owners)
	script(t, f.outside, "cp -Rp ../root/. .; "+tasks)
	entries, err := f.d.ReadDir(".")
	must(t, err)
	for _, e := range entries {
		must(t, f.d.RemoveAll(e.Name()))
	}
	must(t, f.d.begin())
	script(t, f.outside, "cp -Rp . "+f.d.own("."))
	return f
}

func TestWhatAReviewFolds(t *testing.T) {
	const repo = "git init -qb main; printf 'out/\\n.env\\n*.o\\n' >.gitignore; echo 1 >.env; commit One; "
	for name, c := range map[string]struct {
		owners, tasks string
		want          []string // the start of each line, but for git's storage
	}{
		"a new repository": {"", "git init -qb main; commit One; commit Two", []string{
			"history ./ new branch main has 2 commits", "folded .git/hooks/ sample hooks", "added .git/config",
		}},
		"packed commits": {repo + "git gc -q", "for i in $(seq 30); do commit \"$(seq 50) $i\"; done; git gc -q --aggressive", []string{
			"history ./ branch main gains 30 commits",
		}},
		"a merge":          {repo + "git checkout -qb b; commit B; git checkout -q main; commit C", "git merge -q b", []string{"history ./ branch main gains 2 commits"}},
		"a reset":          {repo + "commit Two", "git reset -q HEAD^", []string{"history ./ !branch main goes to "}},
		"a deleted branch": {repo + "git checkout -qb b; commit B; git checkout -q main", "git branch -qD b", []string{"history ./ !branch b is deleted, and with it 1 commit"}},
		"a broken ref":     {repo, "echo nonsense >.git/refs/heads/main", []string{"history ./ !branch main goes to nonsense, which cannot be read"}},
		"many tags": {repo, "for i in $(seq 12); do git tag v$i; done", append(
			slices.Repeat([]string{"history ./ new tag v"}, mostRefs), "history ./ 2 refs more: 2 new",
		)},
		"orders for git": {repo, "echo x | tee .git/hooks/{post-merge,x.sample} .git/objects/info/alternates .git/info/{exclude,attributes}", []string{
			"added .git/hooks/post-merge", "added .git/hooks/x.sample", "added .git/info/attributes", "modified .git/info/exclude", "added .git/objects/info/alternates",
		}},
		"a forged object":     {repo, "f=$(find .git/objects -type f | sort | head -1); rm -f $f; echo x >$f", []string{"modified .git/objects/"}},
		"an ignored folder":   {repo, "fill out/a 3; fill out/b 2", []string{"folded out/ ignored by git: 5 files added"}},
		"loose ignored files": {repo, "touch {1..30}.o", []string{"folded ./ ignored by git: 30 files added"}},
		"the owner's ignored files": {repo + "fill out 2", "echo 2 >.env; echo 2 >out/1; rm out/2", []string{
			"modified .env", "modified out/1", "deleted out/2",
		}},
		"many of them deleted": {repo + "fill out 30", "rm -r out", []string{"folded out/ !your files, which git ignores: 30 files deleted"}},
		"the task's own rule":  {repo, "echo hide >>.gitignore; fill hide 1", []string{"modified .gitignore", "added hide/", "added hide/1"}},
		"the same, with many": {repo, "echo hide >>.gitignore; fill hide 101", []string{
			"folded hide/ !ignored only by a rule that the task added", "modified .gitignore",
		}},
		"a repository within": {repo, "fill a/.git/objects/aa 1; echo 'ref: refs/heads/x' >a/.git/HEAD; echo hide >a/.gitignore; fill a/hide 1", []string{
			"added a/", "added a/.gitignore", "added a/hide/", "added a/hide/1",
		}},
		"ignored, yet committed": {repo, "fill out 2; git add -f out/1", []string{"folded out/ ignored by git: 1 file added", "added out/1"}},
		"ignored, yet dangerous": {repo, "fill out 1; fill out/.craft 1; ln -s /etc out/link", []string{
			"folded out/ ignored by git: 1 file", "added out/.craft/", "added out/.craft/1", "added out/link",
		}},
		"packages":           {"", "fill node_modules/a 101", []string{"folded node_modules/ installed packages: 101 files added"}},
		"a moved folder":     {"fill a/b 3; touch a/empty", "mv a c; echo x >c/b/1; rm c/b/2", []string{"deleted a/b/2", "moved c/ with 2 unchanged files", "moved c/b/1"}},
		"a moved repository": {"mkdir a; cd a; " + repo + "rm -r .git/hooks", "mv a b", []string{"deleted a/.git/config", "moved b/ with ", "added b/.git/config"}},
		"moved and edited":   {"seq 9 >a; seq 20 30 >b", "seq 10 >c; seq 40 50 >d; rm a b", []string{"deleted b", "moved c", "added d"}},
		"moved to be a hook": {repo + "echo x >a", "mv a .git/hooks/post-merge", []string{"added .git/hooks/post-merge", "deleted a"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := worked(t, c.owners, c.tasks)
			var got []string
			for _, c := range f.seal().Changes {
				if !strings.HasPrefix(c.Note, gitStorage) {
					got = append(got, fmt.Sprint(c.Kind, " ", c.Path, " ", map[bool]string{true: "!"}[c.Heed], c.Note))
				}
			}
			if !slices.EqualFunc(got, c.want, strings.HasPrefix) {
				t.Fatalf("the review is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
			before := f.real()
			f.apply()
			applied, made := snapshot(t, plain(f.root), false), snapshot(t, plain(f.outside), false)
			if index := ".git/index"; f.real()[index] == before[index] && before[index] != "" {
				// An index with nothing new staged is not applied.
				staged := func(dir string) string {
					out, _ := exec.Command("git", "-C", dir, "ls-files", "--stage").CombinedOutput()
					return string(out)
				}
				if made[index] = applied[index]; staged(f.root) != staged(f.outside) {
					t.Errorf("staged are\n%s\nwant\n%s", staged(f.root), staged(f.outside))
				}
			}
			same(t, applied, made)
			f.undo()
			same(t, f.real(), before)
		})
	}
}

func TestAConflictIsNeverFolded(t *testing.T) {
	f := worked(t, "git init -q; echo out >.gitignore", "fill out 3")
	f.put(files{"out/2": "the owner's"})
	f.wantReview("folded out/", "modified out/2!")
}

func TestCommitsOnABranchThatTheOwnerMovedBecomeABranchOfTheirOwn(t *testing.T) {
	f := worked(t, "git init -qb main; commit One", "commit Task")
	script(t, f.root, "commit Owner")
	wantText(t, f.seal().Changes, "new branch main-"+task+" has 1 commit")
	f.apply()
	script(t, f.root, "git fsck --strict; git log main | grep Owner; git log main-"+task+" | grep Task")
}

func TestALargeFileMovesWithoutADiff(t *testing.T) {
	f := setup(t, files{"a/big": numbered("row", 600_000)})
	must(t, f.d.Rename("a/big", "big"))
	if c := f.change(); c.Kind != api.Moved || c.From != "a/big" || c.Diff != "" || c.Note != "" {
		t.Fatalf("the change is %.300v", c)
	}
}

func TestAGrantForReadingStopsEveryKindOfChange(t *testing.T) {
	f := setup(t, files{"mine": "1", "../outside/dir/a": "1"})
	folder := api.Folder{Path: f.outside, Name: FoldersName + "/o", Write: true}
	f.w.Attach(func() []api.Folder { return []api.Folder{folder} })
	f.write(".folders/o/drafted", "1")
	folder.Write = false
	for _, name := range []string{".folders/o/dir/a", ".folders/o/drafted"} {
		for i, err := range []error{
			second(f.d.OpenFile(name, os.O_RDWR, 0)), second(f.d.OpenFile(name, os.O_WRONLY|os.O_TRUNC, 0)), f.node(name).Append("x"),
			second(f.d.WriteFile(name, strings.NewReader("x"))), f.d.Remove(name), f.d.Chmod(name, 0o700), f.d.Rename(name, "b"),
			f.d.Rename("mine", name), f.d.Link(name, "b"), f.d.Symlink("a", name+"2"), f.d.MkdirAll(name + "2/b"),
			f.d.RemoveAll(".folders/o/dir"), f.d.Chmod(".folders/o/dir", 0o700), f.d.RemoveAll(".folders"), f.d.Rename(".folders", "b"), f.d.MkdirAll(".folders/b/c"),
		} {
			wantText(t, fmt.Sprint(i, " ", err), errReadOnly.words)
		}
	}
	f.wantReview("added " + f.outside + "/drafted")
}

func TestDiscardRemovesFoldersThatCannotBeWritten(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Log("root can write any folder, so only a run as another user proves this")
	}
	f := setup(t, nil)
	must(t, f.d.MkdirAll(f.d.Scratch()+"/.home"))
	script(t, f.path(f.d.Scratch()), "fill .home/mod/a 1; fill moved/a 1; mkfifo .home/pipe; chmod 555 .home/mod/a moved/a; chmod 0 .home/mod")
	must(t, f.d.Rename(f.d.Scratch()+"/moved", "moved"))
	must(t, f.d.Discard())
	f.wantReal(files{"tmp/": ""})
}
