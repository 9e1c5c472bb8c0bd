package calendar

import (
	"reflect"
	"testing"
	"time"
)

func FuzzARuleReadsBackAndComesRound(f *testing.F) {
	f.Add("weekly", "5:30 pm", "Tues")
	f.Add("hourly", ":15, :45", "")
	f.Add("monthly", "noon", "31st")
	zone, _ := Zone("Australia/Lord_Howe")
	now := time.Date(2026, 10, 3, 23, 0, 0, 0, zone)
	f.Fuzz(func(t *testing.T, frequency, clock, day string) {
		r, err := NewRule(frequency, clock, day)
		if err != nil {
			return
		}
		if again, err := NewRule(string(r.Frequency), r.Time(), r.DayName()); err != nil || !reflect.DeepEqual(again, r) {
			t.Fatalf("%v reads back as %v: %v", r, again, err)
		}
		if wait := r.Next(now, zone).Sub(now); wait <= 0 || wait > 32*24*time.Hour {
			t.Fatalf("%v is due in %v", r, wait)
		}
	})
}

func FuzzAMomentIsRefusedOrCanBeStored(f *testing.F) {
	for _, seed := range []string{"in 1h 30m", "in 2 days", "tomorrow 9am", "Friday at 17:00 Call", "2026-12-24 18:00", "22:00-07:00", "UTC+5:30"} {
		f.Add(seed)
	}
	now := time.Date(2026, 3, 28, 23, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		CutMoment(text, now)
		_, _ = Zone(text)
		if hours, err := NewHours(text); err == nil && hours.Hold(now) && !hours.End(now).After(now) {
			t.Fatalf("the hours end at %v", hours.End(now))
		}
		if at, err := Moment(text, now); err == nil {
			if _, err := at.MarshalJSON(); err != nil || Relative(text) && at.Before(now) {
				t.Fatalf("%v, %v", at, err)
			}
		}
	})
}
