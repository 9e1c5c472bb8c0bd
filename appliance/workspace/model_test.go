package workspace

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line, read later, can name another
	_ = flag.Set("rapid.nofailfile", "true")
	syscall.Umask(0o022)
	os.Exit(m.Run())
}

// plain is the model: a folder, acted on by the kernel.
type plain string

func (p plain) at(name string) string                      { return string(p) + "/" + name }
func (p plain) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(p.at(name)) }
func (p plain) Readlink(name string) (string, error)       { return os.Readlink(p.at(name)) }
func (p plain) Mkdir(name string, perm fs.FileMode) error  { return os.Mkdir(p.at(name), perm) }
func (p plain) Chmod(name string, perm fs.FileMode) error  { return os.Chmod(p.at(name), perm) }
func (p plain) Symlink(target, name string) error          { return os.Symlink(target, p.at(name)) }
func (p plain) Remove(name string) error                   { return os.Remove(p.at(name)) }
func (p plain) Rename(from, to string) error               { return syscall.Rename(p.at(from), p.at(to)) }

func (p plain) RemoveAll(name string) error {
	if _, err := os.Lstat(p.at(name)); err != nil {
		return err
	}
	return os.RemoveAll(p.at(name))
}

func (p plain) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile(p.at(name), flag, perm)
}

type folder interface {
	source
	Mkdir(string, fs.FileMode) error
	Chmod(string, fs.FileMode) error
	Symlink(target, name string) error
	Remove(string) error
	RemoveAll(string) error
	Rename(from, to string) error
}

type operation struct {
	Kind, Name, Other, Data string
	Mode                    fs.FileMode
}

// operations draws from few names, so that they meet. No link leads upwards,
// since the model would follow it out of its folder.
func operations(who string, kinds ...string) *rapid.Generator[operation] {
	name := rapid.SampledFrom([]string{"a", "b", "c.txt", "a", "b", "a/a", "a/b", "a/c.txt", "b/a", "b/c.txt", "a/a/a", "a/b/c.txt"})
	return rapid.Custom(func(t *rapid.T) operation {
		return operation{
			Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), Name: name.Draw(t, "name"), Other: name.Draw(t, "other"),
			Data: fmt.Sprint(who, rapid.IntRange(0, 3).Draw(t, "data"), "\n"),
			Mode: rapid.SampledFrom([]fs.FileMode{0o755, 0o700, 0o750}).Draw(t, "mode"),
		}
	})
}

var (
	building = []string{"mkdir", "mkdir", "write", "write", "create", "symlink"}
	changing = []string{"rename", "write", "mkdir", "remove", "removeAll", "append", "chmod", "rename", "create", "symlink", "read"}
)

func (o operation) on(f folder) error {
	switch o.Kind {
	case "mkdir":
		return f.Mkdir(o.Name, o.Mode)
	case "chmod":
		return f.Chmod(o.Name, o.Mode)
	case "symlink":
		return f.Symlink(o.Other, o.Name)
	case "remove":
		return f.Remove(o.Name)
	case "removeAll":
		return f.RemoveAll(o.Name)
	case "rename":
		return f.Rename(o.Name, o.Other)
	case "read":
		return second(drain(f.OpenFile(o.Name, os.O_RDONLY, 0)))
	}
	flags := map[string]int{"write": os.O_CREATE | os.O_TRUNC, "create": exclusive, "append": os.O_APPEND}
	file, err := f.OpenFile(o.Name, os.O_WRONLY|flags[o.Kind], o.Mode&0o666)
	if err != nil {
		return err
	}
	return errors.Join(second(file.WriteString(o.Data)), file.Close())
}

// twins returns a workspace and a model with the same random files.
func twins(t *rapid.T) (*fixture, plain) {
	dir, err := os.MkdirTemp("", "model")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	f := setupIn(t, dir, nil)
	for _, o := range rapid.SliceOfN(operations("old", building...), 8, 25).Draw(t, "start") {
		_, _ = o.on(plain(f.root)), o.on(plain(f.outside)) // many make no sense where they come
	}
	return f, plain(f.outside)
}

func TestADraftBehavesAsAFolderAndAppliesAndUndoesExactly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f, model := twins(t)
		original := f.real()
		for _, o := range rapid.SliceOfN(operations("new", append(changing, "restart")...), 10, 50).Draw(t, "work") {
			if o.Kind == "restart" {
				f.restart()
			} else if got, want := o.on(f.d), o.on(model); (got == nil) != (want == nil) {
				t.Fatalf("%+v: the draft says %v, and a folder %v", o, got, want)
			}
		}
		want := snapshot(t, model, true)
		reviewed := f.seal()
		same(t, snapshot(t, f.d, true), want)
		same(t, f.real(), original)

		var shown, differing []string
		for _, c := range reviewed.Changes {
			if shown = append(shown, c.Path+c.Conflict); c.From != "" {
				shown = append(shown, c.From)
			}
		}
		for _, c := range slices.Backward(reviewed.Changes) { // a moved folder stands for what came along unchanged
			for name, was := range original {
				rest, below := strings.CutPrefix(name, c.From)
				if below && strings.HasSuffix(c.From, "/") && want[c.Path+rest] == was && !slices.Contains(shown, name) && !slices.Contains(shown, c.Path+rest) {
					shown = append(shown, name, c.Path+rest)
				}
			}
		}
		for _, name := range slices.Concat(slices.Collect(maps.Keys(original)), slices.Collect(maps.Keys(want))) {
			if original[name] != want[name] {
				differing = append(differing, name)
			}
		}
		slices.Sort(shown)
		if slices.Sort(differing); !slices.Equal(shown, slices.Compact(differing)) {
			t.Fatalf("the review shows %q, but these differ: %q", shown, differing)
		}

		must(t, second(f.d.Apply(reviewed.ID)))
		same(t, f.real(), want)
		f.restart()
		f.undo()
		same(t, f.real(), original)
	})
}

func TestNeitherSideLosesWorkWhenBothChangeTheSameFiles(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f, _ := twins(t)
		work := func(who string, on folder) {
			for i, o := range rapid.SliceOfN(operations(who, changing...), 5, 25).Draw(t, who) {
				o.Data = fmt.Sprint(who, i, "\n")
				_ = o.on(on)
			}
		}
		work("task", f.d)
		mine := snapshot(t, f.d, false)
		work("owner", plain(f.root))
		theirs, before := snapshot(t, plain(f.root), false), f.real()

		f.apply()
		after := snapshot(t, plain(f.root), false)
		for name, data := range theirs {
			if strings.Contains(data, "owner") && after[name] != data {
				t.Fatalf("the owner's %s held %q, and now %s", name, data, cmp.Or(after[name], "nothing"))
			}
		}
		for name, data := range mine {
			if strings.Contains(data, "task") && !slices.Contains(slices.Collect(maps.Values(after)), data) {
				t.Fatalf("the task's %s is lost: %q", path.Clean(name), after)
			}
		}
		f.undo()
		same(t, f.real(), before)
	})
}
