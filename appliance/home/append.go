package home

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/statefile"
)

// rotateAt is the size that a file of events is not to pass.
const rotateAt = 10 << 20

// addition is text for the end of a record. Its offset tells, after a crash,
// how much of it was written.
type addition struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"`
	Text   []byte `json:"text"`
}

// openRecord opens a record for appending, and returns its size.
func (f Folder) openRecord(name string) (*os.File, int64, error) {
	if err := f.seed(name); err != nil {
		return nil, 0, err
	}
	file, err := statefile.Open(f.Path(name), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return nil, 0, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, size, nil
}

// prepare makes room for text, and says where it will go.
func (f Folder) prepare(name string, text []byte) (addition, error) {
	file, size, err := f.openRecord(name)
	if err != nil {
		return addition{}, err
	}
	defer file.Close()
	rotates := name == api.EventFile || name == api.UnprocessedFile
	if rotates && size+int64(len(text)) > rotateAt && size > int64(len(Template(name))) {
		if err := f.rotate(name); err != nil {
			return addition{}, err
		}
		return f.prepare(name, text)
	}
	return addition{File: name, Offset: size, Text: onNewLine(file, size, text)}, nil
}

// onNewLine ends the last line first, if an editor left it open.
func onNewLine(file *os.File, size int64, text []byte) []byte {
	last := make([]byte, 1)
	if n, _ := file.ReadAt(last, size-1); n == 1 && last[0] != '\n' {
		return append([]byte("\n"), text...)
	}
	return text
}

func (f Folder) rotate(name string) error {
	archive := f.Path(api.ArchiveFolder)
	if err := statefile.MakeDir(archive); err != nil {
		return err
	}
	if err := os.Rename(f.Path(name), filepath.Join(archive, strings.TrimSuffix(name, ".md")+"-"+stamp()+".md")); err != nil {
		return err
	}
	return statefile.SyncDir(archive)
}

// stamp names this moment in a way that sorts.
func stamp() string { return time.Now().UTC().Format("20060102-150405.000000") }

// complete writes as much of an addition as is not there yet.
func (f Folder) complete(a addition) error {
	file, size, err := f.openRecord(a.File)
	if err != nil {
		return err
	}
	defer file.Close()
	rest, err := a.missing(file, size)
	if err != nil {
		return err
	}
	_, err = file.Write(rest)
	return cmp.Or(err, file.Sync())
}

func (a addition) missing(file *os.File, size int64) ([]byte, error) {
	there, err := io.ReadAll(io.NewSectionReader(file, a.Offset, int64(len(a.Text))))
	if rest, ok := bytes.CutPrefix(a.Text, there); err != nil || ok && size >= a.Offset {
		return rest, err
	}
	// The owner has edited the file since a crash, so the text could be anywhere.
	all, err := io.ReadAll(io.NewSectionReader(file, 0, size))
	if err != nil || bytes.Contains(all, a.Text) {
		return nil, err
	}
	return onNewLine(file, size, a.Text), nil
}
