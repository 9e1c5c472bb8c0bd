// Package amount spells counts and sizes for people.
package amount

import "fmt"

// Of returns a count with its noun, as in "1 file" and "2 files".
func Of(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Size returns a number of bytes in the largest unit that it fills.
func Size(size int64) string {
	for i, unit := range []string{"GiB", "MiB", "KiB"} {
		if one := int64(1) << (30 - 10*i); size >= one {
			return fmt.Sprintf("%.1f %s", float64(size)/float64(one), unit)
		}
	}
	return Of(int(size), "byte")
}
