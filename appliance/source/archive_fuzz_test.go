package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"testing"
)

func FuzzAnArchiveHoldsOnlyNamesWithinIt(f *testing.F) {
	f.Add("a/SKILL.md", "../b", byte(tar.TypeSymlink))
	f.Add("a/b", "a/b/c", byte(tar.TypeReg))
	f.Fuzz(func(t *testing.T, first, second string, kind byte) {
		var packed bytes.Buffer
		zipper, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		w := tar.NewWriter(zipper)
		_, _ = w.WriteHeader(&tar.Header{Name: first}), w.WriteHeader(&tar.Header{Name: second, Typeflag: kind, Linkname: first})
		_, _ = w.Close(), zipper.Close()
		files, err := unpack(&packed)
		if err != nil {
			return
		}
		_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
			if err == nil && !fs.ValidPath(name) {
				t.Fatalf("it holds %q", name)
			}
			return err
		})
	})
}
