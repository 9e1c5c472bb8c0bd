package shell

import (
	"slices"
	"strings"
)

// findRoots returns the folders that find searches, and its expression.
func findRoots(args []Word) (roots, expression []Word) {
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0].Value) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(w Word) bool { return strings.IndexAny(w.Value, "-(!") == 0 })
	if end < 0 {
		end = len(args)
	}
	if end == 0 {
		return literals("."), args
	}
	return args[:end], args[end:]
}

// found returns a pattern for what find finds in a folder.
func found(root Word, args []Word) Word {
	if slices.ContainsFunc(args, func(w Word) bool { return w.Value == "-L" || w.Value == "-follow" || w.Value == "-files0-from" }) {
		return Word{Value: "./" + Hole}
	}
	return Word{Value: strings.TrimSuffix(root.Value, "/") + "/*", Text: root.Text, Glob: true}
}

func (r *reader) find(args []Word) {
	roots, rest := findRoots(args)
	if slices.ContainsFunc(args, func(w Word) bool { return w.Splits }) ||
		slices.ContainsFunc(roots[1:], func(w Word) bool { return w.hidesOption() || w.Value == ";" || w.Value == "+" }) {
		r.unreadable("an argument of find could hide a command")
	}
	for previous := ""; len(rest) > 0; {
		w := rest[0]
		rest = rest[1:]
		if w.hidesOption() && !takesValue(previous) {
			r.unreadable("an argument of find could hide a command")
		}
		if previous = w.Value; !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, w.Value) {
			continue
		}
		end := 0
		for end < len(rest) && rest[end].Value != ";" && (rest[end].Value != "+" || end == 0 || rest[end-1].Value != "{}") {
			end++
		}
		for _, root := range roots {
			if !r.spend(len(args)) {
				return
			}
			r.subshell(func() {
				if strings.HasSuffix(w.Value, "dir") {
					r.dirs = []string{Hole}
				}
				r.run(replace(rest[:end], "{}", found(root, args)))
			})
		}
		rest = rest[end:]
	}
}

// takesValue reports whether the word after one of find's tests is data.
func takesValue(test string) bool {
	endings := []string{"name", "path", "regex", "type", "size", "time", "min", "depth", "newer", "newermt", "user", "group", "perm", "printf"}
	return strings.HasPrefix(test, "-") && test != "-depth" && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(test, ending) })
}
