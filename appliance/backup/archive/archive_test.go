package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func pack(t testing.TB, fill func(*Writer) error) []byte {
	lock, err := newLock("café", 1)
	if err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	w, err := NewWriter(&packed, lock, Label{Home: "/home", Workspace: "/home/w"})
	if err := errors.Join(err, fill(w), w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func file(w *Writer, name, content string) error {
	return w.Add(Entry{Name: name, Mode: 0o640, Time: time.Unix(1, 2), Size: int64(len(content))}, strings.NewReader(content))
}

// unpack spells the passphrase as another system's keyboard may.
func unpack(dir string, packed []byte) (int, error) {
	r, err := Open(bytes.NewReader(packed), func() (string, error) { return "cafe\u0301", nil })
	if err != nil {
		return 0, err
	}
	defer r.Close()
	return r.Unpack(dir, func(Entry) error { return nil })
}

func folder(t *testing.T) string {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	return dir
}

func TestNoArchiveThatIsCutOrAlteredUnpacks(t *testing.T) {
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 140_000)
	_, _ = random.Read(noise)
	whole := pack(t, func(w *Writer) error {
		return errors.Join(file(w, "a/noise", "stale"), file(w, "a/noise", string(noise)))
	})
	dir := folder(t)
	files, err := unpack(dir, whole)
	if got, _ := os.ReadFile(dir + "/a/noise"); err != nil || files != 1 || !bytes.Equal(got, noise) {
		t.Fatalf("%d files, %d bytes: %v", files, len(got), err)
	}
	// A cut between two of age's chunks leaves each of them sound.
	const chunk = 64<<10 + 16
	body := bytes.LastIndex(whole[:1000], []byte("\n--- ")) + 49 + 16
	points := []int{body, body + chunk, body + 2*chunk, len(whole) - 1}
	for i := 0; i < body; i += 3 {
		points = append(points, i)
	}
	for range 40 {
		points = append(points, rand.New(random).IntN(len(whole)))
	}
	for _, at := range points {
		altered := slices.Clone(whole)
		altered[at] ^= 1
		for what, packed := range map[string][]byte{"cut": whole[:at], "altered": altered} {
			errClear := os.RemoveAll(dir + "/a")
			if _, err := unpack(dir, packed); errClear != nil || err == nil {
				t.Fatalf("%s at %d of %d: %v", what, at, len(whole), err)
			}
		}
	}
	if _, err := unpack(folder(t), append(whole, 0)); !errors.Is(err, ErrDamaged) {
		t.Errorf("with a byte more: %v", err)
	}
}

func TestAPassphraseThatNoOneCouldTypeLocksNothing(t *testing.T) {
	packed := pack(t, func(*Writer) error { return nil })
	for _, saved := range []string{"caf\xe9", "\xff\xfec\x00a\x00", "c\x00a\x00"} {
		_, errLock := newLock(saved, 1)
		_, errOpen := Open(bytes.NewReader(packed), func() (string, error) { return saved, nil })
		for _, err := range []error{errLock, errOpen} {
			if err == nil || !strings.Contains(err.Error(), "not UTF-8") {
				t.Errorf("%q: %v", saved, err)
			}
		}
	}
}

func TestAPassphrasesFileMayEndInBlankLines(t *testing.T) {
	packed := pack(t, func(w *Writer) error { return file(w, "a", "kept") })
	if files, err := unpack(folder(t), append([]byte("\r\n\n"), packed...)); files != 1 || err != nil {
		t.Errorf("after blank lines: %d files, %v", files, err)
	}
}

func TestNoEntryReachesOutOfTheFolder(t *testing.T) {
	outside := folder(t)
	link := tar.Header{Name: "home/link", Typeflag: tar.TypeSymlink, Linkname: outside}
	other := tar.Header{Name: "home/other"}
	for name, headers := range map[string][]tar.Header{
		"upwards":            {{Name: "home/../../" + filepath.Base(outside) + "/x"}},
		"absolute":           {{Name: outside + "/x"}},
		"absolute within":    {{Name: "home/" + outside + "/x"}},
		"through a link":     {link, {Name: "home/link/x"}},
		"deep through it":    {link, {Name: "home/link/a/b/x"}},
		"a link's mode":      {link, other, {Name: "home/link", Typeflag: tar.TypeDir, Mode: 0o777}},
		"a file over a link": {{Name: "home/x", Typeflag: tar.TypeSymlink, Linkname: outside + "/x"}, other, {Name: "home/x"}},
		"a hard link":        {{Name: "home/x", Typeflag: tar.TypeLink, Linkname: outside + "/x"}},
		"a device":           {{Name: "home/x", Typeflag: tar.TypeChar}},
	} {
		before, _ := os.Stat(outside)
		_, err := unpack(folder(t), pack(t, func(w *Writer) (err error) {
			for _, h := range headers {
				err = errors.Join(err, w.tar.WriteHeader(&h))
			}
			return err
		}))
		after, _ := os.Stat(outside)
		if entries, _ := os.ReadDir(outside); err == nil || len(entries) > 0 || before.Mode() != after.Mode() {
			t.Errorf("%s: %v, %v", name, err, entries)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(pack(f, func(w *Writer) error { return file(w, "a", "b") }))
	f.Fuzz(func(t *testing.T, packed []byte) {
		dir := folder(t)
		if _, err := unpack(dir, packed); err == nil {
			if got, _ := os.ReadFile(dir + "/a"); string(got) != "b" {
				t.Errorf("it passed with %q", got)
			}
		}
	})
}
