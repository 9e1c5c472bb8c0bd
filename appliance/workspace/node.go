package workspace

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/factotum/factotum/appliance/policy"
)

// Node is a place that policy has passed, in or outside the workspace, as the
// task sees it. Its methods follow no link, so what was judged is what is touched.
type Node struct {
	d   *Draft
	key string
}

// At returns the node for a place that Locate found.
func (d *Draft) At(p policy.Place) Node { return Node{d, d.w.key(p.Real)} }

// Name returns the path that sandboxes know it by, or else the absolute one.
func (n Node) Name() string { return cmp.Or(n.d.w.inView(n.key), n.key) }

// Abs returns the absolute path.
func (n Node) Abs() string { return n.d.w.abs(n.key) }

// Child returns the node for one of a folder's entries.
func (n Node) Child(name string) Node {
	return Node{n.d, n.d.w.through(n.d.w.key(path.Join(n.Abs(), name)))}
}

// Stat describes the node.
func (n Node) Stat() (fs.FileInfo, error) { return with(n.d, "stat", n.key, exact, describe) }

// List returns a folder's entries, sorted by name.
func (n Node) List() ([]fs.DirEntry, error) { return with(n.d, "list", n.key, exact, n.d.listForTools) }

// Open opens a file for reading. If the owner changes it afterwards, writing it
// is a conflict.
func (n Node) Open() (*os.File, error) { return with(n.d, "read", n.key, exact, n.d.read) }

// Peek is Open for a look that no later write will be based on, such as a search.
func (n Node) Peek() (*os.File, error) { return with(n.d, "read", n.key, exact, peek) }

// Write replaces or makes a file and its parents in the draft, with all of r or not at all.
func (n Node) Write(r io.Reader) (int64, error) { return n.d.writeFile(n.key, exact|lenient, r) }

// Append adds all of data to a file in the draft, or none of it.
func (n Node) Append(data string) error {
	return n.d.change("append to", n.key, exact|lenient, func(e entry) error {
		if err := writable(e); err != nil {
			return err
		}
		if err := n.d.afford(growth(e, sizeOf(e.info)+int64(len(data)))); err != nil {
			return err
		}
		f, err := n.d.openOwn(e, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		n.d.usage.bytes += int64(len(data))
		if _, err = f.WriteString(data); err != nil {
			err = errors.Join(err, f.Truncate(sizeOf(e.info)))
		}
		return errors.Join(err, f.Close())
	})
}
