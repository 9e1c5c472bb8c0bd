package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const numbers Table[int] = "numbers"

func open(t *testing.T, path string) *Journal {
	t.Helper()
	j, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func TestConcurrentWritesAreAllKeptInKeyOrder(t *testing.T) {
	const count = 2000 // several pages of a scan
	path := filepath.Join(t.TempDir(), "journal")
	j := open(t, path)
	var writers sync.WaitGroup
	for n := range count {
		write := map[bool]func(...Op) error{true: j.Commit, false: j.Write}[n%50 == 0]
		writers.Go(func() {
			if err := write(numbers.Put("a/"+Ordinal(n), n), numbers.Put("b/"+Ordinal(n), -n)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if err := errors.Join(j.Write(numbers.Delete("a/"+Ordinal(count-1))), j.Close()); err != nil {
		t.Fatal(err)
	}
	if err := j.Write(numbers.Put("late", 1)); !errors.Is(err, ErrClosed) {
		t.Fatalf("a write after Close: %v", err)
	}

	j = open(t, path)
	defer j.Close()
	want := 0
	for n, err := range numbers.Scan(j, "a/") {
		if err != nil || n != want {
			t.Fatalf("got %d, %v; want %d", n, err, want)
		}
		want++
	}
	if last, err := numbers.Last(j, 2); want != count-1 || err != nil || last[0] != 1-count || last[1] != 2-count {
		t.Fatalf("scanned %d; the last are %v, %v", want, last, err)
	}
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	j := open(t, path)
	if err := errors.Join(j.Write(meta.Put("format", Format+1)), j.Close()); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(path)
	_, err := Open(path)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "upgrade") || !bytes.Equal(before, after) {
		t.Fatalf("opening it: %v", err)
	}
}

func TestACutJournalIsNamedAndLeftAsItIs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	j := open(t, path)
	for n := range 5000 {
		if err := j.Write(numbers.Put(Ordinal(n), n)); err != nil {
			t.Fatal(err)
		}
	}
	errClose := j.Close()
	whole, err := os.ReadFile(path)
	if err := errors.Join(errClose, err); err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{100, 9000, 20_000, 60_000} {
		path := filepath.Join(t.TempDir(), "cut")
		if err := os.WriteFile(path, whole[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "factotum restore") {
			t.Errorf("at %d bytes: %v", size, err)
		}
		if left, _ := os.ReadFile(path); !bytes.Equal(left, whole[:size]) {
			t.Errorf("at %d bytes, it was changed", size)
		}
	}
}
