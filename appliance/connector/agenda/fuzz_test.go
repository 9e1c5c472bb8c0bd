package agenda

import "testing"

func FuzzATidiedTimeStaysAsItIs(f *testing.F) {
	f.Add("2026-03-01 09:00 +01")
	f.Add("2026-03-01")
	f.Fuzz(func(t *testing.T, text string) {
		if tidy, err := Tidy(text, true); err == nil {
			if again, err := Tidy(tidy, true); again != tidy {
				t.Fatalf("%q became %q: %v", tidy, again, err)
			}
		}
	})
}
