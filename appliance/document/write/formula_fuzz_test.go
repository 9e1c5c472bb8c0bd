package write

import (
	"bytes"
	"testing"
)

func FuzzAnyCellsMakeAWellFormedWorkbook(f *testing.F) {
	f.Add("=SUM(A2:A3)*B3", "1.234,50 €", "=IF(A2>1,\"<x>\",Sheet1!B2)")
	f.Add("=A3", "(12%)", "=VLOOKUP(A2,A:B,2,FALSE)")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if out, err := attempt("a.xlsx", "|A|B|\n|-|-|\n|"+b+"|"+a+"|\n|"+c+"|2|\n", ""); err == nil && bytes.HasPrefix(out.Data, []byte("PK")) {
			wellFormed(t, out.Data)
		}
	})
}
