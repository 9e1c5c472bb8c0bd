package workspace

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func utf16(order unicode.Endianness, text string) string {
	data, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return data
}

func numbered(word string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintln(&text, word, i)
	}
	return text.String()
}

func TestDiffs(t *testing.T) {
	const head = "--- a/f\n+++ b/f\n"
	for name, c := range map[string]struct{ before, after, diff, note string }{
		"text":          {"a\nb\n", "a\nc\n", head + "@@ -1,2 +1,2 @@\n a\n-b\n+c\n", ""},
		"no last break": {"a\n", "a", head + "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", ""},
		"CRLF":          {"a\r\nb\r\n", "a\r\nc\r\n", head + "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n", ""},
		"CRLF to LF":    {"a\r\n", "a\n", head + "@@ -1 +1 @@\n-a\r\n+a\n", "line endings become LF"},
		"UTF-16": {
			utf16(unicode.LittleEndian, "é\n"), utf16(unicode.LittleEndian, "ü\n"), head + "@@ -1 +1 @@\n-é\n+ü\n", "",
		},
		"UTF-16 to UTF-8": {utf16(unicode.LittleEndian, "a\n"), "b\n", head + "@@ -1 +1 @@\n-a\n+b\n", "the text's encoding changes"},
		"byte order":      {utf16(unicode.LittleEndian, "a\n"), utf16(unicode.BigEndian, "a\n"), "", "the text's encoding changes"},
		"Latin-1":         {"a\n", "\xe9\n", head + "@@ -1 +1 @@\n-a\n+\uFFFD\n", ""},
		"binary":          {"a\n", "\x89PNG\x00", "", "binary"},
		"huge":            {"a\n", strings.Repeat("a\n", fileInput/2+1), "", "no diff, since the file is larger than 32 MiB"},
		"one line of many": {
			numbered("row", 100_000), "new\n" + numbered("row", 100_000), head + "@@ -1,3 +1,4 @@\n+new\n row 0\n row 1\n row 2\n", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setup(t, files{"f": c.before})
			f.write("f", c.after)
			if got := f.change(); got.Diff != c.diff || got.Note != c.note || got.Size != int64(len(c.after)) {
				t.Fatalf("the change is %#v", got)
			}
		})
	}
}

func TestLongDiffsAreShortenedAndSaySo(t *testing.T) {
	f := setup(t, files{"rewritten": numbered("old", 50_000)})
	f.write("added", numbered("new", 50_000))
	f.write("rewritten", numbered("new", 50_000))
	for i := range 30 {
		f.write(fmt.Sprint("z", i), numbered("line", 5000))
	}
	changes, total := f.seal().Changes, 0
	wantText(t, changes[0].Note, "only the start")
	wantText(t, changes[1].Note, "shortened")
	wantText(t, changes[1].Diff, "-old 0\n")
	wantText(t, changes[1].Diff, "+new 0\n")
	wantText(t, changes[31].Note, "already long")
	for _, c := range changes {
		total += len(c.Diff)
	}
	if total > totalOutput+2*fileOutput {
		t.Fatalf("the diffs have %d bytes", total)
	}
}

func TestNotesTellOfModesAndLinks(t *testing.T) {
	f := setup(t, files{"a": "1", "b": "-> a", "c/": ""})
	must(t, f.d.Chmod("a", 0o755))
	must(t, f.d.Remove("b"))
	must(t, f.d.Symlink("c", "b"))
	must(t, f.d.Chmod("c", 0o700))
	f.write("d", "1")
	must(t, f.d.Chmod("d", os.ModeSetuid|0o755))
	changes := f.seal().Changes
	for i, want := range []string{"mode -rw-r--r-- becomes -rwxr-xr-x", "link to c; was a link to a", "mode drwxr-xr-x becomes drwx------", "executable"} {
		if changes[i].Note != want {
			t.Errorf("%s has the note %q, want %q", changes[i].Path, changes[i].Note, want)
		}
	}
	f.apply()
	wantText(t, f.real()["d"], " -rwxr-xr-x")
}

func TestAFileNameCannotForgeLinesOfADiff(t *testing.T) {
	f := setup(t, nil)
	f.write("a\n+forged", "1\n")
	if diff := f.change().Diff; strings.Contains(diff, "\n+forged") {
		t.Fatal(diff)
	}
}

// Each entry that is listed or looked at allocates, so allocations count the work.
func TestTheWorkOfADraftDoesNotGrowWithTheWorkspace(t *testing.T) {
	work := func(count int) float64 {
		tree := files{"dir/a": "1", "dir/b": "2"}
		for i := range count {
			tree[fmt.Sprint("dir/f", i)], tree[fmt.Sprint("f", i)] = "", ""
		}
		f := setup(t, tree)
		return testing.AllocsPerRun(3, func() {
			f.restart()
			f.write("dir/a", "task")
			must(t, f.d.Rename("dir/b", "c"))
			f.wantReview("moved c", "modified dir/a")
			must(t, f.d.Discard())
		})
	}
	if small, large := work(1), work(1000); large > small+500 {
		t.Fatalf("%v allocations with 4 files, and %v with 2,002", small, large)
	}
}
