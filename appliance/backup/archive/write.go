package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/factotum/factotum/appliance/api"
)

const (
	labelName = "backup.json"
	prefix    = "home/"
	window    = 4 << 20
)

// Label is an archive's first entry.
type Label struct {
	Taken time.Time `json:"taken"`
	// Home and Workspace are where those lay, with links followed.
	Home      string `json:"home"`
	Workspace string `json:"workspace"`
}

// Entry is a file, a link or a folder, by its path in the home. A folder comes after all that it holds.
type Entry struct {
	Name   string
	Mode   fs.FileMode
	Time   time.Time
	Size   int64
	Target string
}

// specialBits are kept of folders. A restored file has a new owner, whose rights it must not lend.
var specialBits = map[fs.FileMode]int64{fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000}

// Writer writes an archive, which is whole only after Close.
type Writer struct {
	tar       *tar.Writer
	packed    *zstd.Encoder
	encrypted io.Closer
	buffer    []byte
}

// NewWriter starts an archive. The caller must Close or Abandon it.
func NewWriter(to io.Writer, lock api.BackupLock, label Label) (*Writer, error) {
	encrypted, err := encrypt(to, lock)
	if err != nil {
		return nil, err
	}
	packed, err := zstd.NewWriter(encrypted, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window), zstd.WithEncoderCRC(false))
	if err != nil {
		return nil, err
	}
	w := &Writer{tar.NewWriter(packed), packed, encrypted, make([]byte, 128<<10)}
	text, err := json.Marshal(label)
	return w, cmp.Or(err, w.add(Entry{Name: labelName, Mode: 0o600, Time: label.Taken, Size: int64(len(text))}, bytes.NewReader(text)))
}

// Add takes exactly a file's Size from its content, and makes up with zeros for
// what that lacks. A file that is added again replaces the first.
func (w *Writer) Add(e Entry, content io.Reader) error {
	e.Name = prefix + e.Name
	return w.add(e, content)
}

func (w *Writer) add(e Entry, content io.Reader) error {
	h := &tar.Header{Name: e.Name, Mode: int64(e.Mode.Perm()), ModTime: e.Time, Format: tar.FormatPAX}
	switch e.Mode.Type() {
	case fs.ModeDir:
		h.Typeflag = tar.TypeDir
		for bit, value := range specialBits {
			if e.Mode&bit != 0 {
				h.Mode |= value
			}
		}
	case fs.ModeSymlink:
		h.Typeflag, h.Linkname = tar.TypeSymlink, e.Target
	default:
		h.Typeflag, h.Size = tar.TypeReg, e.Size
	}
	if err := w.tar.WriteHeader(h); err != nil || h.Size == 0 {
		return err
	}
	_, err := io.CopyBuffer(w.tar, io.LimitReader(io.MultiReader(content, zeros{}), h.Size), w.buffer)
	return err
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

// Close completes the archive.
func (w *Writer) Close() error {
	if err := errors.Join(w.tar.Close(), w.packed.Close()); err != nil {
		return err
	}
	return w.encrypted.Close()
}

// Abandon returns once nothing more is written. What was cannot pass for a whole archive.
func (w *Writer) Abandon() { w.packed.Reset(io.Discard) }
