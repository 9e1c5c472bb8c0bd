// Package content identifies and copies what lies at a path.
package content

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"syscall"

	"github.com/factotum/factotum/appliance/workspace/nolink"
)

// Version identifies a file, a link or a folder, without the folder's entries.
// The zero Version stands for nothing at all.
type Version struct {
	Mode fs.FileMode
	Size int64
	// Sum is a file's SHA-256 or stamp, a link's target, or "-".
	Sum string
}

// glanceLimit is the size past which Glance trusts a file's time and inode, so
// that reading the head of a huge file does not cost reading all of it.
const glanceLimit = 4 << 20

const stampPrefix = "stamp:"

// Of returns the version of a path, by its whole content.
func Of(name string) (Version, error) { return identify(name, math.MaxInt64) }

// Glance returns a version that serves only to tell whether this same path has changed.
func Glance(name string) (Version, error) { return identify(name, glanceLimit) }

// GlanceAt is Glance for a regular file that is open, whose offset it leaves alone.
func GlanceAt(f *os.File) (Version, error) {
	info, err := f.Stat()
	switch {
	case err != nil:
		return Version{}, err
	case info.Size() > glanceLimit:
		return stamp(info), nil
	}
	return digest(io.Discard, f, info)
}

// Exists reports whether v is the version of something.
func (v Version) Exists() bool { return v.Sum != "" }

// IsDir reports whether v is that of a folder.
func (v Version) IsDir() bool { return v.Mode.IsDir() }

// IsFile reports whether v is that of a regular file.
func (v Version) IsFile() bool { return v.Exists() && v.Mode.IsRegular() }

// IsLink reports whether v is that of a symbolic link.
func (v Version) IsLink() bool { return v.Mode&fs.ModeSymlink != 0 }

// IsAt reports whether a path has this version.
func (v Version) IsAt(name string) (bool, error) {
	got, err := identify(name, -1)
	if err == nil && got.IsFile() && got.Mode == v.Mode && got.Size == v.Size && !strings.HasPrefix(v.Sum, stampPrefix) {
		got, err = Of(name)
	}
	return err == nil && got == v, err
}

// String spells v as Scan reads it.
func (v Version) String() string { return fmt.Sprintf("%o %d %q", uint32(v.Mode), v.Size, v.Sum) }

// Scan implements fmt.Scanner.
func (v *Version) Scan(state fmt.ScanState, _ rune) error {
	_, err := fmt.Fscanf(state, "%o %d %q", (*uint32)(&v.Mode), &v.Size, &v.Sum)
	return err
}

func identify(name string, hashUpTo int64) (Version, error) {
	info, err := nolink.Lstat(name)
	switch {
	case nolink.Missing(err):
		return Version{}, nil
	case err != nil:
		return Version{}, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := nolink.Readlink(name)
		return Version{Mode: fs.ModeSymlink, Sum: target}, err
	case !info.Mode().IsRegular():
		return Version{Mode: info.Mode(), Sum: "-"}, nil
	case info.Size() > hashUpTo:
		return stamp(info), nil
	}
	f, err := nolink.OpenFile(name, os.O_RDONLY, 0)
	if errors.Is(err, fs.ErrPermission) {
		return stamp(info), nil
	}
	if err != nil {
		return Version{}, err
	}
	defer f.Close()
	return digest(io.Discard, f, info)
}

func stamp(info fs.FileInfo) Version {
	sum := fmt.Sprintf("%s%d/%d", stampPrefix, info.ModTime().UnixNano(), info.Sys().(*syscall.Stat_t).Ino)
	return Version{Mode: info.Mode(), Size: info.Size(), Sum: sum}
}

// digest copies a file to w and returns the version of what it copied. It
// stops at the size that the file had, since someone may keep adding to it.
func digest(w io.Writer, f *os.File, info fs.FileInfo) (Version, error) {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(hash, w), io.LimitReader(io.NewSectionReader(f, 0, info.Size()), info.Size())) // the limit sizes the buffer
	return Version{Mode: info.Mode(), Size: size, Sum: cmp.Or(indexSum(f, size), hex.EncodeToString(hash.Sum(nil)))}, err
}
