package repository

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type disk struct{}

func (disk) Open(name string) (*os.File, error)      { return os.Open(name) }
func (disk) List(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

func FuzzACommitIsReadAsShortText(f *testing.F) {
	f.Add([]byte("tree 1\nparent " + strings.Repeat("a", 40) + "\nauthor A <a@b> 1 +0000\ncommitter A <a@b> 1 +0000\n\nSubject\n\nBody"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := parseCommit("", data)
		if text := c.Author + c.Subject; len(text) > 400 || strings.Contains(text, "\n") || len(c.parents) > 64 {
			t.Fatalf("%+v", c)
		}
	})
}

func FuzzADamagedRepositoryYieldsOnlyItsOwnCommits(f *testing.F) {
	root := f.TempDir()
	git := exec.Command("bash", "-ec", `git() { command git -c user.name=A -c user.email=a@b "$@"; }
		git init -qb main; touch a; git add a; for i in 1 2 3 4 5 6; do git commit -q --allow-empty -m Real -m "$(seq 99)"; done; git gc -q --aggressive`)
	git.Dir, git.Env = root, []string{"PATH=" + os.Getenv("PATH")}
	if out, err := git.CombinedOutput(); err != nil {
		f.Fatalf("%v: %s", err, out)
	}
	files, _ := filepath.Glob(root + "/.git/objects/pack/*.[ip][da]*")
	files = append(files, root+"/.git/index", root+"/.git/packed-refs")
	for i := range files {
		f.Add(uint8(i), uint16(0), []byte{})
		f.Add(uint8(i), uint16(12), []byte{0xff, 0xff, 0xff})
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, damage []byte) {
		name := files[int(which)%len(files)]
		whole, _ := os.ReadFile(name)
		put := func(data []byte) {
			if os.Remove(name) != nil || os.WriteFile(name, data, 0o600) != nil {
				t.Fatal("cannot write", name)
			}
		}
		damaged := []byte(string(whole))
		copy(damaged[int(at)%len(whole):], damage)
		put(damaged)
		defer put(whole)

		r := Repository{disk{}, root, NewBudget()}
		_, _ = r.Tracked()
		refs, _ := r.Refs()
		h := NewHistory(r)
		defer h.Close()
		commits, all := h.Between(refs["refs/heads/main"], nil)
		for _, c := range commits {
			if c.Subject != "Real" {
				t.Fatalf("%+v", c)
			}
		}
		if len(damage) == 0 && (!all || len(commits) != 6) {
			t.Fatalf("%d commits, whole: %t", len(commits), all)
		}
	})
}
