package words

import (
	"slices"
	"testing"
	"time"
)

func terms(text string) (all []Term) {
	for _, word := range (Reader{}).Read(text) {
		if word.Term != 0 {
			all = append(all, word.Term)
		}
	}
	return all
}

func TestAQueryFindsOtherSpellingsOfItsWords(t *testing.T) {
	for query, text := range map[string]string{
		"buy paintings": "I bought Ada's painting.", "cafe zurich strasse": "CAFÉ Zu\u0308rich Straße", "ecole lodz": "l'école à Łódź",
		"москва елка": "Ёлки в Москве", "東京": "来週東京に行きます", "猫": "我的猫很好", "서울": "서울에서 만나요", "καφες": "Καφές", "wifi": "ＷｉＦｉ密码",
		"ข้าว": "กินข้าวแล้ว", "किताब": "मेरी किताब",
	} {
		wanted, held := terms(query), terms(text)
		if len(wanted) == 0 || slices.ContainsFunc(wanted, func(term Term) bool { return !slices.Contains(held, term) }) {
			t.Errorf("%q does not find %q", query, text)
		}
	}
	if got := terms("I won't do it, and they don’t either"); !slices.Equal(got, terms("either")) {
		t.Errorf("common words gave %d terms", len(got))
	}
}

func TestQueriesNameDates(t *testing.T) {
	now := time.Date(2026, 4, 2, 9, 0, 0, 0, time.UTC)
	for query, want := range map[string]string{
		"on 8 May, 2023": "2023-05-08 2023-05-09", "May 8th 2023?": "2023-05-08 2023-05-09", "the 1st of Sept 2023": "2023-09-01 2023-09-02",
		"2023/05/08": "2023-05-08 2023-05-09", "in 2023-05": "2023-05-01 2023-06-01", "DECEMBER 2023": "2023-12-01 2024-01-01",
		"in 2023": "2023-01-01 2024-01-01", "in march": "2026-03-01 2026-04-01", "Yesterday": "2026-04-01 2026-04-02",
		"last week": "2026-03-23 2026-03-30", "last month": "2026-03-01 2026-04-01", "may I ask Jan": "", "order 2023": "", "market": "",
	} {
		got := ""
		for _, p := range Periods(query, now) {
			got = time.Unix(p.From, 0).UTC().Format(time.DateOnly) + " " + time.Unix(p.Until, 0).UTC().Format(time.DateOnly)
		}
		if got != want {
			t.Errorf("%q names %q, want %q", query, got, want)
		}
	}
}

func FuzzAnyTextCanBeRead(f *testing.F) {
	f.Add("won't 東京x \xff ёж é 31 May 2023 9999-99-99")
	f.Fuzz(func(t *testing.T, text string) {
		for at := range (Reader{}).Read(text) {
			if at < 0 || at >= len(text) {
				t.Fatalf("a word at %d", at)
			}
		}
		for _, p := range Periods(text, time.Unix(0, 0)) {
			if p.From >= p.Until {
				t.Fatalf("an empty period, %v", p)
			}
		}
	})
}
