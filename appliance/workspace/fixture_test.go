package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
)

const (
	task  = "task-000000001"
	other = "task-000000002"
)

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(string, ...any)
}

// files spells a tree: a folder's name ends in a slash, a link's value starts with "-> ".
type files map[string]string

// fixture is a workspace, a folder outside it, and the draft of one task.
type fixture struct {
	t                    tester
	root, state, outside string
	blacklist            []string
	quota                int64
	w                    *Workspace
	d                    *Draft
}

func setup(t *testing.T, initial files) *fixture { return setupIn(t, t.TempDir(), initial) }

func setupIn(t tester, dir string, initial files) *fixture {
	dir, err := filepath.EvalSymlinks(dir)
	must(t, err)
	f := &fixture{t: t, root: dir + "/root", state: dir + "/state", outside: dir + "/outside", quota: 1 << 30}
	must(t, os.Mkdir(f.outside, 0o755))
	f.restart()
	f.put(initial)
	return f
}

func (f *fixture) options() Options {
	return Options{
		Root: f.root, State: f.state, Quota: func() int64 { return f.quota },
		Hidden: func(abs string) bool {
			return slices.ContainsFunc(f.blacklist, func(name string) bool { return api.Within(abs, f.path(name)) })
		},
	}
}

func (f *fixture) restart() {
	f.t.Helper()
	w, err := Open(f.options())
	must(f.t, err)
	f.w, f.d = w, w.Draft(task)
}

func (f *fixture) path(name string) string { return path.Join(f.root, name) }

// put writes as the owner.
func (f *fixture) put(tree files) {
	f.t.Helper()
	for _, name := range slices.Sorted(maps.Keys(tree)) {
		at := f.path(name)
		must(f.t, os.MkdirAll(path.Dir(at), 0o755))
		if target, ok := strings.CutPrefix(tree[name], "-> "); ok {
			must(f.t, os.Symlink(target, at))
		} else if strings.HasSuffix(name, "/") {
			must(f.t, os.MkdirAll(at, 0o755))
		} else {
			must(f.t, os.WriteFile(at, []byte(tree[name]), 0o644))
		}
	}
}

// write writes as the task.
func (f *fixture) write(name, data string) {
	f.t.Helper()
	_, err := f.d.WriteFile(name, strings.NewReader(data))
	must(f.t, err)
}

func (f *fixture) read(name string) (string, error) { return drain(f.d.OpenFile(name, os.O_RDONLY, 0)) }

func drain(file *os.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return string(data), err
}

func (f *fixture) node(name string) Node {
	f.t.Helper()
	place, err := f.d.Locate(name)
	must(f.t, err)
	return f.d.At(place)
}

func (f *fixture) seal() Manifest {
	f.t.Helper()
	manifest, err := f.d.Seal()
	must(f.t, err)
	return manifest
}

func (f *fixture) change() api.Change {
	f.t.Helper()
	changes := f.seal().Changes
	if len(changes) != 1 {
		f.t.Fatalf("want one change, got %+v", changes)
	}
	return changes[0]
}

// review lists a manifest as "kind path", with a "!" after each conflict.
func (f *fixture) wantReview(want ...string) {
	f.t.Helper()
	var got []string
	for _, c := range f.seal().Changes {
		line := fmt.Sprint(c.Kind, " ", c.Path)
		if c.Conflict != "" {
			line += "!"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("the review is %q, want %q", got, want)
	}
}

func (f *fixture) apply() {
	f.t.Helper()
	_, err := f.d.Apply(f.seal().ID)
	must(f.t, err)
}

func (f *fixture) undo() {
	f.t.Helper()
	_, err := f.w.Undo(task)
	must(f.t, err)
}

// source is a plain folder or a draft.
type source interface {
	ReadDir(name string) ([]fs.DirEntry, error)
	Readlink(name string) (string, error)
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
}

// snapshot reads a whole tree, with modes if asked.
func snapshot(t tester, from source, modes bool) files {
	t.Helper()
	tree := files{}
	var walk func(dir string)
	walk = func(dir string) {
		entries, err := from.ReadDir(dir)
		must(t, err)
		for _, e := range entries {
			name, value := path.Join(dir, e.Name()), ""
			info, err := e.Info()
			must(t, err)
			switch {
			case e.IsDir():
				walk(name)
				name += "/"
			case e.Type() == fs.ModeSymlink:
				value, err = from.Readlink(name)
				value = "-> " + value
			default:
				value, err = drain(from.OpenFile(name, os.O_RDONLY, 0))
			}
			must(t, err)
			if modes && e.Type() != fs.ModeSymlink {
				value += " " + info.Mode().String()
			}
			tree[name] = value
		}
	}
	walk(".")
	return tree
}

func (f *fixture) real() files { f.t.Helper(); return snapshot(f.t, plain(f.root), true) }

func (f *fixture) wantReal(want files) {
	f.t.Helper()
	same(f.t, snapshot(f.t, plain(f.root), false), want)
}

func (f *fixture) wantView(want files) { f.t.Helper(); same(f.t, snapshot(f.t, f.d, false), want) }

func same(t tester, got, want files) {
	t.Helper()
	if !maps.Equal(got, want) {
		t.Fatalf("the files are\n%q, want\n%q", got, want)
	}
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t tester, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("the error is %v, want %v", err, want)
	}
}

func wantText(t tester, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Fatalf("%.500q lacks %q", fmt.Sprint(got), want)
	}
}

func second[T any](_ T, err error) error { return err }
