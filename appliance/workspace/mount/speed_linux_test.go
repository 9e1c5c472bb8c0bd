package mount_test

import (
	"testing"
	"time"
)

// BenchmarkAgainstAPlainFolder runs each command in a new draft, again in the
// same one, and in a plain folder. The times include Refresh.
func BenchmarkAgainstAPlainFolder(b *testing.B) {
	f := setup(b, `
		for d in src/{0..9}/{0..19}; do mkdir -p $d; for f in {0..49}; do printf "$d/$f %s\n" {0..199} >$d/$f.txt; done; done
		git init -q; git -c gc.auto=0 add .; git -c gc.auto=0 commit -qm first; sleep 1; git status -s
		tar cf ../t.tar src/[01]; head -c 500M /dev/zero >big; echo big >.git/info/exclude; sync`)
	for _, c := range []struct{ name, script, tidy string }{
		{"git-status", `GIT_OPTIONAL_LOCKS=0 git status -s`, `:`},
		{"grep", `grep -r nowhere src || :`, `:`},
		{"untar", `mkdir out; tar xf ../t.tar -C out`, `rm -r out`},
		{"write-500MB", `dd if=/dev/zero of=out bs=1M count=500 status=none`, `rm out`},
		{"read-500MB", `dd if=big of=/dev/null bs=1M status=none`, `:`},
	} {
		b.Run(c.name, func(b *testing.B) {
			f.TB = b
			total := map[string]time.Duration{}
			timed := func(unit string, do func()) {
				start := time.Now()
				do()
				total[unit] += time.Since(start)
			}
			for b.Loop() {
				timed("plain-ms", func() { f.owner(c.script) })
				f.owner(c.tidy)
				for _, unit := range []string{"first-ms", "again-ms"} {
					timed(unit, func() { f.run(c.script) })
					f.run(c.tidy)
				}
				timed("refresh-ms", f.server.Refresh)
				f.unmount()
				f.must(f.d.Discard())
				f.mount(0)
			}
			b.ReportMetric(0, "ns/op")
			for unit, sum := range total {
				b.ReportMetric(sum.Seconds()*1000/float64(b.N), unit)
			}
		})
	}
	f.TB = b
}
