package archive

import (
	"archive/tar"
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// ErrDamaged says that an archive is not as it was written.
var ErrDamaged = errors.New("the backup is cut short or altered")

// damaged leaves the failures of a disk as they are.
func damaged(cause error) error {
	if failure, ok := errors.AsType[*fs.PathError](cause); ok {
		return failure
	}
	return ErrDamaged
}

// Reader reads an archive. Nothing that it gives can be trusted until Unpack has succeeded.
type Reader struct {
	Label
	tar    *tar.Reader
	packed *zstd.Decoder
	buffer []byte
}

// Open reads an archive as far as its label. The caller must close it.
func Open(from io.Reader, passphrase func() (string, error)) (*Reader, error) {
	plain, err := decrypt(bufio.NewReaderSize(from, 256<<10), passphrase)
	if err != nil {
		return nil, err
	}
	packed, err := zstd.NewReader(plain, zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	r := &Reader{tar: tar.NewReader(packed), packed: packed, buffer: make([]byte, 128<<10)}
	h, err := r.tar.Next()
	if err == nil {
		err = json.NewDecoder(io.LimitReader(r.tar, 1<<20)).Decode(&r.Label)
	}
	if err != nil || h.Name != labelName || !path.IsAbs(r.Home) || !path.IsAbs(r.Workspace) {
		r.Close()
		return nil, damaged(err)
	}
	return r, nil
}

// Close releases the reader.
func (r *Reader) Close() { r.packed.Close() }

// Unpack fills a folder with the entries that admit passes, and counts the
// files. It follows no link, so no entry can reach out of the folder.
func (r *Reader) Unpack(dir string, admit func(Entry) error) (files int, err error) {
	for previous := ""; ; {
		h, err := r.tar.Next()
		if errors.Is(err, io.EOF) {
			if _, err := io.Copy(io.Discard, r.packed); err != nil { // only the last bytes show that they are the last
				return 0, damaged(err)
			}
			return files, nil
		} else if err != nil {
			return 0, damaged(err)
		}
		e, err := entryOf(h)
		if err == nil {
			err = admit(e)
		}
		if err == nil {
			err = r.put(dir+"/"+e.Name, e, e.Name == previous)
		}
		if err != nil {
			return 0, err
		}
		if !e.Mode.IsDir() && e.Name != previous {
			files++
		}
		previous = e.Name
	}
}

func entryOf(h *tar.Header) (Entry, error) {
	name, inside := strings.CutPrefix(h.Name, prefix)
	e := Entry{Name: name, Mode: h.FileInfo().Mode() &^ fs.ModeSetuid, Time: h.ModTime, Size: h.Size, Target: h.Linkname}
	switch {
	case !inside || name == "" || path.Clean("/"+name) != "/"+name:
		return e, fmt.Errorf("the backup names %.200q, which lies outside the home", h.Name)
	case h.Typeflag == tar.TypeReg:
		e.Mode = e.Mode.Perm()
	case h.Typeflag != tar.TypeDir && h.Typeflag != tar.TypeSymlink:
		return e, fmt.Errorf("the backup holds %.200q, which is no file, folder or symbolic link", h.Name)
	}
	return e, nil
}

func (r *Reader) put(name string, e Entry, again bool) error {
	if again {
		if err := nolink.Remove(name); err != nil {
			return err
		}
	}
	err := r.make(name, e)
	if errors.Is(err, fs.ErrNotExist) {
		if err = nolink.MkdirAll(path.Dir(name)); err == nil {
			err = r.make(name, e)
		}
	}
	if err == nil {
		err = nolink.Chtimes(name, time.Time{}, e.Time)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil && !errors.Is(err, ErrDamaged) {
		return fmt.Errorf("%s: %w", e.Name, err)
	}
	return err
}

func (r *Reader) make(name string, e Entry) error {
	switch e.Mode.Type() {
	case fs.ModeDir:
		return cmp.Or(nolink.MkdirAll(name), nolink.Chmod(name, e.Mode))
	case fs.ModeSymlink:
		return nolink.Symlink(e.Target, name)
	}
	f, err := nolink.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.CopyBuffer(struct{ io.Writer }{f}, r.tar, r.buffer); err != nil { // the file's own ReadFrom would make a buffer each time
		err = damaged(err)
	}
	return cmp.Or(err, f.Chmod(e.Mode), f.Close())
}
