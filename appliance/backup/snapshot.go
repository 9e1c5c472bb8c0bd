package backup

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"syscall"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/backup/archive"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/statefile"
	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Small files are copied into a snapshot's list, up to a total. That is quicker
// than a second name, and does not show as a change to git and its like.
const smallFile, smallFiles = 1 << 20, 256 << 20

// longestPath leaves room for that of the home in which it is restored.
const longestPath = 3 << 10

// snapshot keeps one moment of a home, so that nothing has to wait while that
// is written out. An apply replaces files and changes none, so a second name
// for each is enough. The list of them is a file too, however long it gets.
type snapshot struct {
	ctx  context.Context
	home config.Home
	dir  string
	out  *archive.Writer
	// shunned are the folders that a workspace elsewhere may hold.
	shunned []string

	list   *gob.Encoder
	held   int
	copied int64
	buffer []byte
	report *api.Backup
}

// item is an entry with its content, or the number of the file that has that.
type item struct {
	archive.Entry
	Content []byte
	Held    int
}

// take has walk fill the snapshot, and then writes it out.
func (s *snapshot) take(walk func() error) error {
	if err := errors.Join(nolink.RemoveAll(s.dir), statefile.MakeDir(s.dir)); err != nil {
		return err
	}
	defer nolink.RemoveAll(s.dir) //nolint:errcheck // the next backup starts by doing so too
	file, err := os.Create(path.Join(s.dir, "list"))
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 256<<10)
	s.list, s.buffer = gob.NewEncoder(buffered), make([]byte, smallFile)
	if err := errors.Join(walk(), buffered.Flush()); err != nil {
		return err
	}
	for items := gob.NewDecoder(bufio.NewReaderSize(io.NewSectionReader(file, 0, math.MaxInt64), 256<<10)); s.ctx.Err() == nil; {
		next := item{Content: s.buffer[:0]}
		switch err = items.Decode(&next); {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil && next.Held > 0:
			err = s.writeFile(next.Name, s.place(next.Held))
		case err == nil:
			err = s.write(next.Entry, next.Content)
		}
		if err != nil {
			return err
		}
	}
	return s.ctx.Err()
}

func (s *snapshot) place(held int) string { return s.dir + "/" + strconv.Itoa(held) }

// real returns where the home or one of its folders lies.
func (s *snapshot) real(name string) string { return config.RealPath(path.Join(string(s.home), name)) }

// entries adds what a folder holds, but for the paths that the caller sees to.
func (s *snapshot) entries(name, abs string, except ...string) error {
	entries, err := nolink.ReadDir(abs)
	if err != nil {
		return s.unread(name, err)
	}
	for _, e := range entries {
		if child := path.Join(name, e.Name()); !leftOut(child) && !slices.Contains(except, child) {
			if err := s.add(child, path.Join(abs, e.Name()), e.Type(), except...); err != nil {
				return err
			}
		}
	}
	return s.ctx.Err()
}

// add passes over sockets, pipes and devices.
func (s *snapshot) add(name, abs string, kind fs.FileMode, except ...string) error {
	if len(name) > longestPath {
		s.gap(name[:100]+"…", "it is left out, as its path is too long")
		return nil
	}
	if kind.IsRegular() {
		return s.hold(name, abs)
	}
	if slices.Contains(folders, name) {
		abs = s.real(name)
	} else if slices.Contains(s.shunned, abs) {
		return nil
	}
	info, err := nolink.Lstat(abs)
	if err != nil {
		if slices.Contains(folders, name) {
			return fmt.Errorf("%s cannot be read: %w", name, err)
		}
		return s.unread(name, err)
	}
	e := archive.Entry{Name: name, Mode: info.Mode(), Time: info.ModTime()}
	switch info.Mode().Type() {
	case fs.ModeDir:
		if err := s.entries(name, abs, except...); err != nil {
			return err
		}
	case fs.ModeSymlink:
		if e.Target, err = nolink.Readlink(abs); err != nil {
			return s.unread(name, err)
		}
	default:
		return nil
	}
	return s.list.Encode(item{Entry: e})
}

// hold writes a file out at once if it cannot have a second name, as on another disk.
func (s *snapshot) hold(name, abs string) error {
	if small, ok := s.readSmall(name, abs); ok {
		return s.list.Encode(small)
	}
	if changedInPlace(name) {
		return s.unread(name, s.make(name, func(place string) error { return clone(abs, place) }))
	}
	if s.make(name, func(place string) error { return nolink.Link(abs, place) }) == nil {
		return nil
	}
	return s.writeFile(name, abs)
}

// readSmall leaves any trouble for the other ways to meet.
func (s *snapshot) readSmall(name, abs string) (small item, ok bool) {
	f, err := nolink.OpenFile(abs, os.O_RDONLY, 0)
	if err != nil {
		return small, false
	}
	defer f.Close()
	before, err := f.Stat()
	if err != nil || before.Size() > min(smallFile, smallFiles-s.copied) {
		return small, false
	}
	s.copied += before.Size()
	small = item{Entry: archive.Entry{Name: name, Mode: before.Mode(), Time: before.ModTime()}, Content: s.buffer[:before.Size()]}
	_, errRead := io.ReadFull(f, small.Content)
	after, err := f.Stat()
	return small, errRead == nil && err == nil && statefile.Unchanged(before, after)
}

// make adds the file that a function puts in a place.
func (s *snapshot) make(name string, put func(place string) error) error {
	s.held++
	if err := put(s.place(s.held)); err != nil {
		return err
	}
	return s.list.Encode(item{Entry: archive.Entry{Name: name}, Held: s.held})
}

// clone leaves the copying to the kernel, which shares the blocks where it can.
func clone(from, to string) error {
	source, err := nolink.OpenFile(from, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	info, errInfo := source.Stat()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err := errors.Join(errInfo, err); err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Chmod(info.Mode()), target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// writeFile tries again if the file changed as it was read.
func (s *snapshot) writeFile(name, abs string) error {
	f, err := nolink.OpenFile(abs, os.O_RDONLY, 0)
	if err != nil {
		return s.unread(name, err)
	}
	defer f.Close()
	s.report.Files++
	before, err := f.Stat()
	for tries := 2; err == nil; tries-- {
		if tries == 0 {
			s.gap(name, "it kept changing as it was read")
			break
		}
		e := archive.Entry{Name: name, Mode: before.Mode(), Time: before.ModTime(), Size: before.Size()}
		if err := s.out.Add(e, io.NewSectionReader(f, 0, e.Size)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		was := before
		if before, err = f.Stat(); err == nil && statefile.Unchanged(was, before) {
			break
		}
	}
	return err
}

func (s *snapshot) write(e archive.Entry, content []byte) error {
	if e.Size = int64(len(content)); !e.Mode.IsDir() {
		s.report.Files++
	}
	return s.out.Add(e, bytes.NewReader(content))
}

// unread lets a backup go on without what has gone meanwhile, or is not the owner's to read.
func (s *snapshot) unread(name string, err error) error {
	switch {
	case err == nil || nolink.Missing(err) || errors.Is(err, syscall.ENOTSUP):
		return nil
	case errors.Is(err, fs.ErrPermission):
		s.gap(name, "it is left out, as Factotum may not read it")
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (s *snapshot) gap(name, why string) {
	switch most := 100; {
	case len(s.report.Gaps) < most:
		s.report.Gaps = append(s.report.Gaps, name+": "+why)
	case len(s.report.Gaps) == most:
		s.report.Gaps = append(s.report.Gaps, "and more")
	}
}
