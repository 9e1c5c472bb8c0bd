package mount_test

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestTheNextCommandSeesWhatChangedElsewhere(t *testing.T) {
	const look = `stat -c '%n %s %a' a dir/b dir/sub/c new made bin empty 2>/dev/null || :; cat a dir/b new made link 2>/dev/null || :`
	f := setup(t, start)
	f.run(look)
	f.owner(`echo ONE >a; echo replaced >n; mv n dir/b; rm -r dir/sub; echo new >new; chmod 600 bin; rmdir empty; : >empty; ln -sfn a link`)
	f.write("made", "tool\n")
	f.want(look, "a 4 644\ndir/b 9 644\nnew 4 644\nmade 5 644\nbin 2 600\nempty 0 644\nONE\nreplaced\nnew\ntool\nONE")

	file, err := f.d.OpenFile("made", os.O_WRONLY, 0)
	f.must(err)
	defer file.Close()
	f.want(`cat made`, "tool")
	_, err = file.WriteString("wasm\n")
	f.must(err)
	f.must(f.d.Rename("dir", "moved"))
	f.want(`echo shell >>made; cat made moved/b; [ ! -e dir/b ]`, "wasm\nshell\nreplaced")
}

func TestARunningProgramOpensTheCurrentFileWithNoRefresh(t *testing.T) {
	f := setup(t, start)
	out := f.around(`cat a dir/b bin >/dev/null; [ ! -e new ]; exec 3<a`, func() {
		f.write("a", "by a tool\n")
		f.owner(`echo longer than before >dir/b; rm bin; echo owner >new`)
	}, `echo task >>new; echo again >bin; cat a dir/b bin new - <&3`)
	f.equal(out, "by a tool\nlonger than before\nagain\nowner\ntask\none")
}

func TestHiddenPathsDoNotExist(t *testing.T) {
	f := setup(t, `mkdir -p secret tmp/task-000000002; echo key >secret/key; echo 1 >later; ln -s secret/key link`)
	f.want(`find . | sort; cat link secret/key 2>&1 || mkdir secret 2>&1 || cat later`, `.
./later
./link
./tmp
cat: link: No such file or directory
cat: secret/key: No such file or directory
mkdir: cannot create directory 'secret': Permission denied
1`)
	f.mu.Lock()
	f.blacklist = "later"
	f.mu.Unlock()
	f.want(`[ -e later ] || echo gone`, "gone")
}

func TestScratchWorksAndIsNotReviewed(t *testing.T) {
	f := setup(t, `:`)
	f.want(`cd tmp/`+task+`; mkdir work; echo 1 >work/a; echo 2 >b; mv work ../../out; cd ../..; find . -type f; cat tmp/`+task+`/b`, "./out/a\n2")
	f.equal(f.review(), "added out/\nadded out/a")
}

func TestAReadThroughTheMountMakesALaterEditAConflict(t *testing.T) {
	f := setup(t, start)
	f.run(`cat a`)
	f.owner(`echo owner >a`)
	f.run(`echo task >a`)
	if review := f.review(); !strings.Contains(review, "it was changed while the task worked") {
		t.Fatal(review)
	}
}

func TestTheCallbacksHearOfAllThatIsRevealed(t *testing.T) {
	f := setup(t, start)
	for _, c := range [][2]string{
		{`stat a; echo 1 >new; echo 2 >>new; ls empty`, ""},
		{`cat a`, "a"},
		{`cat a`, "a"}, // from the kernel's cache
		{`exec 3<>bin`, "bin"},
		{`ls dir`, "names"},
		{`ls dir`, "names"},
		{`cat link`, "names dir/b"},
		{`exec 3>>dir/b; rm dir/b; cat /dev/fd/3`, "dir/b"},
	} {
		if f.run(c[0]); f.heard() != c[1] {
			t.Errorf("%s did not reveal just %q", c[0], c[1])
		}
	}
}

func TestTheQuotaIsAFullDisk(t *testing.T) {
	f := setup(t, `head -c 3M /dev/zero >big`)
	f.mu.Lock()
	f.quota = 2 << 20
	f.mu.Unlock()
	for _, script := range []string{
		`head -c 3M /dev/zero >a`,
		`truncate -s 1T a`,
		`echo more >>big`,
		`seq 600 | sed s/^/a/ | xargs touch`,
		`exec 3>a; rm a; for i in $(seq 30); do head -c 100K /dev/zero >&3 || exit; done`,
		`head -c 1500K /dev/zero >a; exec 3<a; rm a; sleep 0.05; head -c 1500K /dev/zero >a`,
	} {
		if out := f.run(`(` + script + `) 2>&1 || rm -f a*`); !strings.Contains(out, "No space left on device") {
			t.Errorf("%s printed %q", script, out)
		}
	}
	f.want(`echo small >big; head -c 1M /dev/zero >a; df -k --output=size . | tail -1`, "2048")
}

func TestFilesBelongToTheGivenUser(t *testing.T) {
	f := setup(t, start)
	want := "1234:1234"
	if mapped := f.owner(`cat /proc/self/uid_map`); !strings.HasSuffix(mapped, "4294967295") {
		want = f.owner(`cd /proc/sys/kernel; echo $(cat overflowuid):$(cat overflowgid)`) // unknown to this namespace
	}
	f.unmount()
	f.mount(1234)
	f.want(`stat -c %u:%g a`, want)
}

func TestNothingChangesAfterClose(t *testing.T) {
	f := setup(t, start)
	out := f.around(`exec 3>>a`, func() { f.must(f.server.Close()) }, `echo late >&3 || mkdir late || rm bin || :`)
	if strings.Count(out, "not connected") != 3 {
		t.Fatal(out)
	}
	f.equal(f.review(), "")
}

func TestRefreshingDoesNotDisturbRunningPrograms(t *testing.T) {
	f := setup(t, start)
	var group sync.WaitGroup
	defer group.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	group.Go(func() {
		for ctx.Err() == nil {
			f.server.Refresh()
			// Remounting makes the kernel forget all that is not in use.
			if err := unix.Mount("", f.mounted, "", unix.MS_REMOUNT, ""); err != nil {
				t.Error(err)
			}
			time.Sleep(2 * time.Millisecond)
		}
	})
	f.want(scripts["writers at once"]+`; wc -l <log`, "200")
	f.run(scripts["git"])
	f.want(scripts["sqlite"], "delete\n10000000\n1500|375750\nok\nwal\n10000000\n1500|375750\nok")
}

func TestPipesCannotBeMade(t *testing.T) {
	setup(t, `:`).want(`mkfifo p 2>&1 || :`, "mkfifo: cannot create fifo 'p': Operation not permitted")
}
