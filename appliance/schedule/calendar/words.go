package calendar

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/factotum/factotum/internal/lazy"
)

func tidy(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func spell(minute int) string { return fmt.Sprintf("%02d:%02d", minute/60, minute%60) }

// digits reads what a pattern has matched as digits, or as nothing.
func digits(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

var clockForm = lazy.Regexp(`^(\d{1,2})(?:[:.h](\d\d)(?::00)?)? ?(?:([ap])\.? ?m\.?)?$`)

// Clock reads a time of day, as minutes past midnight.
func Clock(text string) (int, error) {
	text = strings.TrimPrefix(tidy(text), "at ")
	if minute, named := map[string]int{"noon": 12 * 60, "midnight": 0}[text]; named {
		return minute, nil
	}
	if text == "" {
		return 0, errors.New("the time of day is missing")
	}
	if m := clockForm().FindStringSubmatch(text); m != nil {
		hour, minute, half := digits(m[1]), digits(m[2]), m[3]
		switch {
		case minute > 59:
		case half == "" && m[2] == "" && hour >= 1 && hour <= 12 && m[1][0] != '0':
			return 0, fmt.Errorf("the time %q could be morning or evening; write %dam or %dpm", text, hour, hour)
		case half == "" && hour < 24:
			return hour*60 + minute, nil
		case half != "" && hour >= 1 && hour <= 12:
			return (hour%12+12*strings.Index("ap", half))*60 + minute, nil
		}
	}
	return 0, fmt.Errorf("%q is not a time of day, like 09:00 or 5:30pm", text)
}

var minuteForm = lazy.Regexp(`^(?:\d{0,2}:)?([0-5]?\d)$`)

func pastTheHour(text string) (minutes []int, err error) {
	for mark := range strings.SplitSeq(strings.ReplaceAll(text, " and ", ","), ",") {
		if m := minuteForm().FindStringSubmatch(strings.TrimSpace(mark)); m != nil {
			minutes = append(minutes, digits(m[1]))
		} else if minute, err := Clock(mark); err == nil {
			minutes = append(minutes, minute%60)
		} else {
			return nil, fmt.Errorf(`%q is not minutes past the hour, like ":15" or ":00, :30"`, text)
		}
	}
	slices.Sort(minutes)
	return slices.Compact(minutes), nil
}

func weekday(text string) (int, error) {
	name := strings.TrimRight(text, "s.")
	for day := range 7 {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(time.Weekday(day).String()), name) {
			return day, nil
		}
	}
	return 0, fmt.Errorf("%q is not one day of the week, like Monday", text)
}

var dayForm = lazy.Regexp(`^(?:the )?(\d{1,2})(?:st|nd|rd|th|\.)?$`)

func monthDay(text string) (int, error) {
	if day, named := map[string]int{"first": 1, "last": 31}[text]; named {
		return day, nil
	}
	if m := dayForm().FindStringSubmatch(text); m != nil && digits(m[1]) >= 1 && digits(m[1]) <= 31 {
		return digits(m[1]), nil
	}
	return 0, fmt.Errorf("%q is not a day of the month, from 1 to 31 or last", text)
}

// Hours are a part of each day, which may run past midnight. The zero value is none of it.
type Hours struct{ from, to int }

var hoursForm = lazy.Regexp(`^(.+?) ?(?:-|–|—| to ) ?(.+)$`)

// NewHours reads a text such as "22:00-07:00", or "off".
func NewHours(text string) (h Hours, err error) {
	if tidy(text) == "off" {
		return h, nil
	}
	m := hoursForm().FindStringSubmatch(tidy(text))
	if m == nil {
		return h, fmt.Errorf("%q is not a span of hours, like 22:00-07:00", text)
	}
	if h.from, err = Clock(m[1]); err == nil {
		h.to, err = Clock(m[2])
	}
	return h, err
}

// Hold reports whether a time, as its own zone has it, lies within the hours.
func (h Hours) Hold(t time.Time) bool {
	const day = 24 * 60
	return (t.Hour()*60+t.Minute()-h.from+day)%day < (h.to-h.from+day)%day
}

// End returns the first minute from t on that lies outside the hours.
func (h Hours) End(t time.Time) time.Time {
	for h.Hold(t) {
		t = t.Truncate(time.Minute).Add(time.Minute)
	}
	return t
}
