package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/factotum/factotum/appliance/workspace/content"
)

// mark is what a draft remembers of a path that the task has read or written.
// A path that the task itself made needs none.
type mark struct {
	// base is what really lay there when the task first did so.
	base content.Version
	// copied is what the draft last copied from there.
	copied content.Version
	// gone hides what really lies there.
	gone bool
}

const markFormat = "%q %t %v %v"

func (d *Draft) logFile() string { return path.Join(d.dir, "marks") }

// touch fixes the base of a key, unless it has one. The base of a file that the
// task made stays empty, whatever the owner has put there since.
func (d *Draft) touch(key string) error { return d.touchBy(key, content.Glance) }

func (d *Draft) touchBy(key string, glance func(name string) (content.Version, error)) error {
	if _, known := d.marks[key]; known || d.inScratch(key) || d.task == NoTask {
		return nil
	}
	base, err := glance(d.w.abs(key))
	if err != nil || !base.Exists() || d.written && occupied(d.own(key)) {
		return err
	}
	d.remember(key, mark{base: base}) // even if it cannot be logged
	return d.setMark(key, mark{base: base})
}

// bury hides what really lies at a key.
func (d *Draft) bury(key string) error {
	if err := d.touch(key); err != nil || d.inScratch(key) {
		return err
	}
	m := d.marks[key]
	if m.gone || !m.base.Exists() && !occupied(d.w.abs(key)) {
		return nil
	}
	m.gone = true
	return d.setMark(key, m)
}

// setMark logs a mark before the change that needs it. The line break comes
// first, so that a line torn by a crash spoils no other.
func (d *Draft) setMark(key string, m mark) error {
	if err := d.beginLog(); err != nil {
		return err
	}
	f, err := os.OpenFile(d.logFile(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "\n"+markFormat, key, m.gone, m.base, m.copied)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	d.remember(key, m)
	return nil
}

func (d *Draft) remember(key string, m mark) {
	if d.marks == nil {
		d.marks = map[string]mark{}
	}
	d.marks[key] = m
}

func (d *Draft) beginLog() error {
	if d.logged {
		return nil
	}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	d.logged = true
	d.w.mu.Lock()
	defer d.w.mu.Unlock()
	d.w.drafts[d.task] = d // again, if it is used after Discard
	return nil
}

// load reads a draft that an earlier process left. Skipping a torn line is
// safe: without its mark, a deletion did not happen and a change is a conflict.
func (d *Draft) load() error {
	d.logged, d.written = true, occupied(d.own("."))
	data, err := os.ReadFile(d.logFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(string(data)) {
		var key string
		var m mark
		if _, err := fmt.Sscanf(line, markFormat, &key, &m.gone, &m.base, &m.copied); err == nil {
			d.remember(key, m)
		}
	}
	if !d.written {
		return nil
	}
	work := path.Join(d.dir, workFolder)
	return errors.Join(os.RemoveAll(work), os.MkdirAll(work, 0o700))
}
