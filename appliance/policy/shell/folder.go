package shell

import (
	"path"
	"slices"
	"strings"
)

// enter returns the folders that a path leads to.
func (r *reader) enter(target Word) (dirs []string) {
	if _, searched := r.settled["CDPATH"]; !target.Certain() || target.Value == "-" || searched && !path.IsAbs(target.Value) {
		return []string{Hole}
	}
	for _, w := range r.resolve(target) {
		if r.spend(len(w.Value)); w.Dynamic() {
			w.Value = Hole
		}
		dirs = union(dirs, []string{path.Clean(w.Value)})
	}
	r.visited = union(r.visited, dirs)
	return dirs
}

func (r *reader) changeFolder(target Word) {
	before := r.dirs
	r.dirs = r.enter(target)
	if slices.ContainsFunc(r.dirs, func(dir string) bool {
		return dir != "/tmp" && dir != r.scalar("HOME").Value && r.absolute(dir) != r.root && !r.seen[fact{madeFolder, dir}]
	}) {
		r.missed = union(r.missed, before)
	}
}

// settle allows for a cd that failed.
func (r *reader) settle() { r.dirs, r.missed = union(r.dirs, r.missed), nil }

// resolve returns the paths that words may name, from each folder that the shell may be in.
func (r *reader) resolve(words ...Word) (paths []Word) {
	for _, w := range words {
		if path.IsAbs(w.Value) || strings.HasPrefix(w.Value, Hole) {
			paths = append(paths, w)
			continue
		}
		for _, dir := range r.dirs {
			from := w
			if r.spend(len(dir) + len(w.Value)); dir != "." {
				from.Value = dir + "/" + w.Value
			}
			paths = append(paths, from)
		}
	}
	return paths
}

func (r *reader) absolute(dir string) string {
	if path.IsAbs(dir) {
		return dir
	}
	return path.Join(r.root, dir)
}
