package wasm

import (
	"fmt"
	"strings"
	"testing"
)

func benchmark(b *testing.B, r *trial) {
	r.Limits.Output = 64 << 20
	r.run()
	for b.Loop() {
		if r.run(); r.err != nil || r.status != 0 {
			b.Fatal(r.err, r.stderr.String())
		}
	}
}

func BenchmarkPython(b *testing.B)     { benchmark(b, py(b, "print(1)")) }
func BenchmarkJavaScript(b *testing.B) { benchmark(b, js(b, "console.log(1)")) }
func BenchmarkLines(b *testing.B)      { benchmark(b, py(b, "for i in range(100_000): print(i, 'line')")) }

func BenchmarkColdStart(b *testing.B) {
	for _, r := range []*trial{py(b, "print(1)"), js(b, "console.log(1)")} {
		b.Run(string(r.Language), func(b *testing.B) {
			for b.Loop() {
				pool := New(Options{CacheDir: cacheDir})
				r.runIn(b.Context(), pool).prints(b, "1\n")
				pool.Close()
			}
		})
	}
}

func BenchmarkSales(b *testing.B) {
	for _, rows := range []int{50_000, 500_000} {
		var sales strings.Builder
		sales.WriteString("date,region,product,amount\n")
		for i := range rows {
			fmt.Fprintf(&sales, "2024-01-%02d,region %d,product %d,%d.%02d\n", 1+i%28, i%7, i%100, i%997, i%100)
		}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			benchmark(b, py(b, `
import collections, csv
totals = collections.defaultdict(float)
for row in csv.DictReader(open("sales.csv", newline="")):
    totals[row["region"]] += float(row["amount"])
print(totals)`).write(b, "sales.csv", sales.String()))
		})
	}
}
