package mount_test

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

const start = `chmod 755 .; mkdir -p dir/sub empty; echo one >a; echo two >dir/b; seq 100000 >dir/sub/c; ln -s dir/b link; printf '\0\1' >bin`

// inventory prints all that a review can change.
const inventory = `find . -mindepth 1 -printf '%p %y %m %l\n' | sort; find . -type f -print0 | sort -z | xargs -0r sha256sum`

var scripts = map[string]string{
	"coreutils": `
		echo more >>a; cat a link; echo new >dir/b; truncate -s 5 dir/sub/c; truncate -s 9000 bin; sed -i s/one/1/ a
		chmod 755 a; chmod 700 dir/sub; (umask 0; mkdir open; : >open/f); install -D -m 444 a deep/er/a
		touch -d 2001-01-01 dir/b empty; stat -c '%n %y' dir/b empty; ln -sfn a link; readlink link
		dd if=a of=bin bs=1 seek=100 conv=notrunc status=none; fallocate -x -l 5000 room; sort -o a a
		rmdir dir || rmdir empty; mkdir a || cat nothing || (set -C; : >a) || mv -n a bin || :; ls -a . dir; stat -c '%n %s' a bin`,
	"moving folders": `
		cat dir/b; exec 3<dir/b; cd dir/sub; mv ../../dir ../../moved; pwd -P | sed 's|.*/\(.*/\)|\1|'; wc -l c; cd -P ../..
		echo more >>moved/b; cat <&3; mv -T moved/sub empty; mkdir dir; ls dir; mv a dir/b; cat link; rm -r moved; mv bin moved`,
	"copying": `
		cp -a dir twin; cp -a link twin/; cp -a dir/. .; diff -r dir/sub sub; [ ! dir/b -nt twin/b ]; ln a twin/hard; echo more >>twin/hard; cat a
		tar cf "$HOME/t.tar" .; mkdir out; tar xf "$HOME/t.tar" -C out; tar xf "$HOME/t.tar"; tar df "$HOME/t.tar" -C out; rm -r dir`,
	"many files": `mkdir many; cd many; seq 700 | xargs touch; ls | wc -l; find . -name '*1' -delete; ls | wc -l; cd ..; rm -r many`,
	"executing": `
		printf '#!/bin/sh\necho script\n' >s; ./s 2>/dev/null || chmod +x s; ./s
		cp "$(type -P echo)" e; ./e binary; cp "$(type -P cat)" e; ./e a; mv e dir/; dir/e a`,
	"open files": `
		exec 3<a; echo more >>a; cat <&3; echo again >>a; cat <&3
		exec 4<dir/b; echo new >n; mv n dir/b; cat - dir/b <&4
		exec 5<>gone 6<gone; rm gone; echo kept >&5; cat <&6; cat /dev/fd/5; stat -L -c '%s %h' /dev/fd/5
		exec 7<dir/sub/c; rm -r dir/sub; wc -l <&7; ls -A . dir`,
	"writers at once": `for i in 1 2 3 4; do (for j in $(seq 50); do echo $i $j >>log; echo $j >t$i; mv t$i last; read -r <last; done) & done; wait; sort -o log log`,
	"locks":           `exec 3<a; flock 3; flock -n a true || echo held; echo more >>a; flock -n a true || echo still; exec 3<&-; flock -n a echo free`,
	"git": `
		git init -qb main; git add .; git commit -qm first; git checkout -qb side; git mv dir moved; chmod +x a; git commit -qam second
		git checkout -q main; git diff-files --exit-code; git clone -q . clone; git gc -q --prune=now; git merge -q side; git status --short
		git -C clone pull -q; git fsck; git -C clone fsck; git -C clone log --format='%H %s'; rm -rf .git clone/.git`,
	"sqlite": `
		for mode in delete wal; do
			sqlite3 db "pragma journal_mode=$mode; create table t(n, pad)"
			for i in 1 2 3; do
				sqlite3 -cmd '.timeout 20000' db 'pragma mmap_size=10000000; begin immediate; insert into t select value, zeroblob(500) from generate_series(1, 500); commit' >/dev/null &
			done; wait
			sqlite3 db 'pragma mmap_size=10000000; select count(*), sum(n) from t; pragma integrity_check; vacuum'; rm db
		done`,
}

func TestProgramsBehaveAsInAPlainFolderAndTheirChangesApplyAndUndo(t *testing.T) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setup(t, start+`; cp -a . ../plain`)
			original, plain := f.owner(inventory), f.dir+"/plain"
			output := f.in(plain, script)
			f.equal(f.run(script), strings.ReplaceAll(output, plain, f.mounted))
			want := f.in(plain, inventory)
			f.want(inventory, want)
			f.equal(f.owner(inventory), original)

			f.apply()
			f.equal(f.owner(inventory), want)
			_, err := f.w.Undo(task)
			f.must(err)
			f.equal(f.owner(inventory), original)
		})
	}
}

func TestGitSeesNoFalseChanges(t *testing.T) {
	// diff-files trusts the inode numbers and times in the index.
	const clean = `git diff-files --name-only; GIT_OPTIONAL_LOCKS=0 git status --short`
	f := setup(t, start+`; git init -q; git add .; git commit -qm first`)
	f.want(clean, "")
	f.equal(f.review(), "")
	f.run(`echo new >dir/new; git add .; git commit -qm second`)
	f.unmount()
	f.mount(0)
	f.want(clean, "")
}

func TestAnInodeNumberOutlastsTheCopyAndAMove(t *testing.T) {
	f := setup(t, start+`; ln a twin`)
	before := f.run(`stat -c %i dir dir/b`)
	f.want(`echo more >>dir/b; mv dir moved; stat -c %i moved moved/b`, before)
	f.must(unix.Mount("", f.mounted, "", unix.MS_REMOUNT, "")) // the kernel forgets them
	f.want(`stat -c %i moved/b`, strings.Fields(before)[1])
	f.want(`echo more >>a; [ ! a -ef twin ]; cat twin`, "one")
}

func TestTheStateMayLieOnAnotherFileSystem(t *testing.T) {
	f := setup(t, start)
	f.unmount()
	f.must(unix.Mount("state", f.dir+"/state", "tmpfs", 0, "mode=700"))
	t.Cleanup(func() { f.must(unix.Unmount(f.dir+"/state", unix.MNT_DETACH)) })
	f.open()
	f.mount(0)
	f.want(`exec 3>>dir/b; mv dir tmp/`+task+`/; echo more >&3; mv tmp/`+task+`/dir moved; echo again >&3; cat moved/b`, "two\nmore\nagain")
	f.must(f.d.RemoveAll("moved/sub"))
	f.apply()
	f.equal(f.owner(`cat moved/*; [ ! -e dir ]`), "two\nmore\nagain")
}
