package words

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Period is a stretch of wall-clock time, in seconds as if the clock showed UTC.
type Period struct{ From, Until int64 }

const months = "january|february|march|april|may|june|july|august|september|october|november|december"

var date = sync.OnceValue(func() *regexp.Regexp {
	const day = `(\d\d?)(?:st|nd|rd|th)?`
	return regexp.MustCompile(`\b(?:(?:in |during |of )?(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?` +
		`|(in |during )?(?:` + day + ` (?:of )?)?(` + months + `|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)(?:\.? ` + day + `\b)?(?:,? ?(\d{4}))?` +
		`|(?:in|during|of) ((?:19|20)\d\d)|(today|yesterday|last week|last month))\b`)
})

// yearsBack is how far back a date with no year is looked for.
const yearsBack = 20

// Periods returns the days, months and years that a query names.
func Periods(query string, now time.Time) (periods []Period) {
	add := func(year, month, day, monthsLong, daysLong int) {
		from := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		periods = append(periods, Period{from.Unix(), from.AddDate(0, monthsLong, daysLong).Unix()})
	}
	dayOrMonth := func(year, month, day int) {
		if day == 0 {
			add(year, month, 1, 1, 0)
		} else {
			add(year, month, day, 0, 1)
		}
	}
	thisYear, thisMonth, today := now.Year(), int(now.Month()), now.Day()
	for _, m := range date().FindAllStringSubmatch(strings.ToLower(query), 8) {
		day := number(cmp.Or(m[5], m[7]))
		switch name := m[6]; {
		case m[1] != "":
			dayOrMonth(number(m[1]), number(m[2]), number(m[3]))
		case name != "" && m[8] != "":
			dayOrMonth(number(m[8]), month(name), day)
		case name != "" && (day > 0 || m[4] != "" || len(name) > 3): // "may" and "jan" alone are other words
			for year := thisYear - yearsBack; year <= thisYear; year++ {
				dayOrMonth(year, month(name), day)
			}
		case m[9] != "":
			add(number(m[9]), 1, 1, 12, 0)
		case m[10] == "today":
			add(thisYear, thisMonth, today, 0, 1)
		case m[10] == "yesterday":
			add(thisYear, thisMonth, today-1, 0, 1)
		case m[10] == "last week":
			add(thisYear, thisMonth, today-7-(int(now.Weekday())+6)%7, 0, 7)
		case m[10] == "last month":
			add(thisYear, thisMonth-1, 1, 1, 0)
		}
	}
	return periods
}

func month(name string) int {
	before, _, _ := strings.Cut(months, name)
	return strings.Count(before, "|") + 1
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // 0 for a part that is left out
	return n
}
