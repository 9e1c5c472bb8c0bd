package workspace

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
)

func TestEveryWayOfGrowingStopsAtTheQuotaAndChangesNothing(t *testing.T) {
	most := strings.Repeat("x", 600<<10)
	f := setup(t, files{"big/file": most})
	f.quota = 1 << 20
	f.write("mine", most)
	for op, err := range map[string]error{
		"write":   second(f.d.WriteFile("new/b", strings.NewReader(most))),
		"endless": second(f.d.WriteFile("mine", rand.Reader)),
		"scratch": second(f.d.WriteFile(f.d.Scratch()+"/b", strings.NewReader(most))),
		"outside": second(f.node(f.outside + "/b").Write(strings.NewReader(most))),
		"append":  f.node("mine").Append(most),
		"open":    second(f.d.OpenFile("big/file", os.O_RDWR, 0)),
		"rename":  f.d.Rename("big", "moved"),
		"link":    f.d.Link("mine", "twin"),
		"spend":   f.d.Spend(600 << 10),
	} {
		if !strings.Contains(fmt.Sprint(err), "limit of 1 MiB (Limits.DraftMiB)") {
			t.Errorf("%s: %v", op, err)
		}
	}
	f.wantReview("added mine")

	f.write("mine", most) // replacing needs no more room
	must(t, f.d.Remove("mine"))
	must(t, f.d.Rename("big", "moved"))
}

func TestRoomCountsWhatProgramsWriteDirectlyOrHoldOpen(t *testing.T) {
	f := setup(t, nil)
	file, err := f.d.OpenFile(f.d.Scratch()+"/../../a", os.O_WRONLY|os.O_CREATE, 0o644)
	must(t, err)
	defer file.Close()
	must(t, file.Truncate(1000))
	f.restart()
	f.d.Hold(24)
	if used := f.quota - f.d.Room(); used != entryCost+1024 {
		t.Fatalf("%d bytes are used", used)
	}
}

func TestEmptyFilesCountToo(t *testing.T) {
	f := setup(t, nil)
	f.quota = 10 * entryCost
	for i := range 10 {
		must(t, f.d.Mkdir(fmt.Sprint(i), 0o755))
	}
	wantError(t, f.d.Symlink("0", "more"), syscall.EDQUOT)
	wantError(t, second(f.d.OpenFile("more", os.O_CREATE|os.O_WRONLY, 0o644)), syscall.EDQUOT)
}

func TestAWriteThatBreaksOffLeavesTheOldFile(t *testing.T) {
	f := setup(t, files{"a": "old"})
	_, err := f.d.WriteFile("a", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	wantError(t, err, io.ErrUnexpectedEOF)
	f.wantView(files{"a": "old"})
}
