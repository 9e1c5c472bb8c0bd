package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"syscall"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// guestRoot is the workspace's name inside sandboxes.
const guestRoot = "/workspace"

const maxLinks = 40

// manner says how a name is resolved.
type manner int

const (
	// followLast follows a link in the last part of the name too.
	followLast manner = 1 << iota
	// lenient passes through folders that do not exist.
	lenient
	// roaming lets the name lead out of the workspace. It reports no failure
	// on the way, which would tell of files that the task may not yet read.
	roaming
	// exact follows no link at all.
	exact
)

// resolve follows a name through the view. What it names need not exist.
func (d *Draft) resolve(name string, how manner) (entry, error) {
	if name == "" {
		return entry{}, syscall.ENOENT
	}
	if e, ok := d.shortcut(name); ok && (!e.isLink() || how&followLast == 0) {
		return e, nil
	}
	dir, parts, err := d.start(d.w.root, name, how)
	for links := 0; err == nil && len(parts) > 0; {
		key := d.w.through(d.w.key(path.Join(dir, parts[0])))
		next := d.w.abs(key)
		if parts = parts[1:]; how&(roaming|exact) == 0 && d.w.inView(key) == "" {
			return entry{}, errEscapes
		}
		if api.Within(d.w.root, next) { // known to be a folder, and passable even if blacklisted
			dir = next
			continue
		}
		e, lookErr := d.look(key)
		switch last := len(parts) == 0; {
		case lookErr != nil && how&roaming == 0:
			err = lookErr
		case e.hidden && (last || how&lenient != 0):
			return d.deeper(e, parts), nil
		case e.isLink() && (!last || how&followLast != 0):
			if links++; links > maxLinks || how&exact != 0 {
				return entry{}, syscall.ELOOP
			}
			dir, parts, err = d.follow(e, parts, how)
		case last:
			e.key = key
			return e, nil
		case e.isDir() || how&roaming != 0 || how&lenient != 0 && !e.exists():
			dir = next
		case e.exists():
			err = syscall.ENOTDIR
		default:
			err = syscall.ENOENT
		}
	}
	if err != nil {
		return entry{}, err
	}
	return d.look(d.w.key(dir))
}

// shortcut finds a plain name with no look at each folder on the way. It gives
// up unless all of those are certain to be folders in the view.
func (d *Draft) shortcut(name string) (entry, bool) {
	if !fs.ValidPath(name) || api.Within(name, FoldersName) {
		return entry{}, false
	}
	for i, c := range name {
		if c == '/' && (d.marks[name[:i]].gone || d.hidden(name[:i])) {
			return entry{}, false
		}
	}
	plain := true
	e, err := d.lookBy(func(at string) (fs.FileInfo, error) {
		info, err := nolink.Lstat(at)
		plain = plain && (err == nil || errors.Is(err, syscall.ENOENT))
		return info, err
	}, name)
	if err != nil || !plain || e.hidden {
		return e, false
	}
	if e.exists() {
		return e, true
	}
	parent, err := d.look(path.Dir(name))
	return e, err == nil && parent.isDir()
}

// start returns the folder that a name starts from, and its parts.
func (d *Draft) start(dir, name string, how manner) (string, []string, error) {
	switch {
	case api.Within(name, d.w.root):
		dir, name = d.w.root, name[len(d.w.root):]
	case api.Within(name, guestRoot) && api.Within(dir, d.w.root) && how&exact == 0:
		dir, name = d.w.root, name[len(guestRoot):]
	case path.IsAbs(name) && how&(roaming|exact) == 0:
		if dir, name = d.w.root, d.w.inView(name); name == "" {
			return "", nil, errEscapes
		}
	case path.IsAbs(name):
		dir = "/"
	}
	return dir, strings.FieldsFunc(name, func(r rune) bool { return r == '/' }), nil
}

func (d *Draft) follow(link entry, rest []string, how manner) (string, []string, error) {
	target, err := nolink.Readlink(link.at)
	if err != nil {
		return "", nil, err
	}
	dir, parts, err := d.start(path.Dir(d.w.abs(link.key)), target, how)
	return dir, append(parts, rest...), err
}

// deeper adds the rest of a name to a hidden entry, without looking at the disk.
func (d *Draft) deeper(hidden entry, rest []string) entry {
	if key := path.Join(hidden.key, path.Join(rest...)); api.Within(key, hidden.key) {
		hidden.key = key
	}
	return hidden
}

// Locate says which place a tool's path means, with every link followed. A place
// in a granted folder counts as inside, by its name in the view.
func (d *Draft) Locate(name string) (policy.Place, error) { return d.locate(name, followLast) }

// LocateLink is Locate for acting on a link itself, and not on its target.
func (d *Draft) LocateLink(name string) (policy.Place, error) { return d.locate(name, 0) }

func (d *Draft) locate(name string, how manner) (policy.Place, error) {
	expanded, err := expand(cmp.Or(name, "."))
	if err != nil {
		return policy.Place{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	e, err := d.resolve(expanded, how|lenient|roaming)
	if err != nil {
		return policy.Place{}, failed("find", name, err)
	}
	dir, parts, _ := d.start(d.w.root, expanded, roaming)
	return policy.Place{Named: path.Join(dir, path.Join(parts...)), Real: d.w.abs(e.key), Inside: d.w.inView(e.key)}, nil
}

var windowsPath = regexp.MustCompile(`^([A-Za-z]:([\\/]|$)|\\\\)`)

// expand knows no variable but HOME: the others could hold the broker's secrets.
func expand(name string) (string, error) {
	if windowsPath.MatchString(name) {
		return "", fmt.Errorf("%s is a Windows drive or network path, which does not exist here; give a path in the workspace, with forward slashes", name)
	}
	if strings.ContainsRune(name, 0) {
		return "", fmt.Errorf("the path %q holds a NUL character", name)
	}
	for _, home := range []string{"~", "$HOME", "${HOME}"} {
		if api.Within(name, home) {
			dir, err := os.UserHomeDir()
			return dir + name[len(home):], err
		}
	}
	return name, nil
}
