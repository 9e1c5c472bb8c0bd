// Package amount spells counts and sizes for people.
package amount

import (
	"fmt"
	"strings"
)

// Of returns a count with its noun, as in "1 file" and "2 files".
func Of(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Some lists the first few names, and counts the rest, as in "a, b and 3 more".
func Some(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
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
