package audit

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newLog(t *testing.T, entries ...api.AuditEntry) *Log {
	j := must(journal.Open(filepath.Join(t.TempDir(), "journal")))
	t.Cleanup(func() { j.Close() })
	l := must(Open(j, []byte("key")))
	for _, e := range entries {
		must(0, l.Record(e))
	}
	return l
}

func pages(l *Log, of api.AuditFilter) (rows []api.AuditRow, requests int) {
	for before := uint64(0); before > 0 || requests == 0; requests++ {
		page := must(l.Page(must(NewFilter(of, time.UTC)), before))
		rows, before = append(rows, page.Rows...), page.Next
	}
	return rows, requests
}

func TestPagesAndExportsHoldExactlyWhatAFilterLetsThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	texts := []string{"", "Müller <b>", `"tool":"a"`, "MÜLLER", "summary", `a\b`, "A SUMMARY OF A|B"}
	var all []api.AuditEntry
	for range 700 {
		all = append(all, api.AuditEntry{
			Tool: pick("a", "ab", `a"`), Task: pick("", "t1", "t12"), Verdict: api.Verdict(pick("", "allow", "refuse")),
			Summary: pick(texts...), Reasons: []string{pick(texts...)},
		})
	}
	l := newLog(t, all...)
	today := time.Now().UTC()
	for range 100 {
		f := api.AuditFilter{
			Tool: pick("", "", "a", `a"`), Task: pick("", "", "t1"), Verdict: api.Verdict(pick("", "allow")), Text: pick(texts...),
			Since: pick("", today.AddDate(0, 0, -1).Format("2006/1/2")), Until: pick("", "", today.Format(time.DateOnly), "2020-01-01T00:00:00Z"),
		}
		tooEarly := strings.HasPrefix(f.Until, "2020")
		if tooEarly {
			f.Since = ""
		}
		var want, paged, exported []uint64
		for i, e := range all {
			if (f.Tool == "" || f.Tool == e.Tool) && (f.Task == "" || f.Task == e.Task) && (f.Verdict == "" || f.Verdict == e.Verdict) &&
				!tooEarly && strings.Contains(strings.ToLower(e.Summary+"\n"+e.Reasons[0]), strings.ToLower(f.Text)) {
				want = append(want, uint64(i+1))
			}
		}
		rows, _ := pages(l, f)
		for _, row := range slices.Backward(rows) {
			paged = append(paged, row.Seq)
		}
		for row, err := range l.Matching(t.Context(), must(NewFilter(f, time.UTC))) {
			exported = append(exported, must(row, err).Seq)
		}
		if !slices.Equal(paged, want) || !slices.Equal(exported, want) {
			t.Fatalf("%+v: paged %v, exported %v, want %v", f, paged, exported, want)
		}
	}
}

func TestARareFilterIsSearchedInStepsAndMissesNothingAtTheirEdge(t *testing.T) {
	all := make([]api.AuditEntry, reach+2)
	all[0].Tool, all[1].Tool, all[2].Tool = "rare", "rare", "rare"
	if rows, requests := pages(newLog(t, all...), api.AuditFilter{Tool: "rare"}); len(rows) != 3 || requests != 2 {
		t.Errorf("%d rows in %d requests", len(rows), requests)
	}
}

func TestAVerdictComesWithTheEndOfItsOwnCall(t *testing.T) {
	rows, _ := pages(newLog(t,
		api.AuditEntry{Task: "a", Call: "1", Verdict: api.Ask}, api.AuditEntry{Task: "b", Call: "1", Verdict: api.Ask},
		api.AuditEntry{Task: "c", Call: "1", Verdict: api.Ask}, api.AuditEntry{Task: "b", Call: "1", Outcome: api.Denied},
		api.AuditEntry{Task: "a", Call: "1", Verdict: api.Allow}, api.AuditEntry{Task: "a", Call: "1", Outcome: api.Errored},
	), api.AuditFilter{Verdict: api.Ask})
	if rows[0].Ending != nil || rows[1].Ending.Outcome != api.Denied || rows[2].Ending.Outcome != api.Errored {
		t.Errorf("%+v", rows)
	}
}

func TestSumsSurviveARestartAndNotForgettingOrForgery(t *testing.T) {
	var all []api.AuditEntry
	for i := range tallyEvery + 4 {
		all = append(all, api.AuditEntry{Effect: api.Browse, Destination: fmt.Sprint("clinic", i%2), Verdict: []api.Verdict{api.Allow, api.Allow, api.Refuse, ""}[i%4]})
	}
	const each = tallyEvery/4 + 1
	l := newLog(t, all...)
	check := func(want map[string]int) {
		t.Helper()
		for _, l := range []*Log{l, must(Open(l.journal, l.key))} {
			got := map[string]int{}
			for _, d := range must(l.Outflows(10))[1].Latest {
				got[d.Name] = d.Count
			}
			days := must(l.Use(time.Now().In(time.FixedZone("Kathmandu", 345*60)), 2)).Days
			if !reflect.DeepEqual(got, want) || days[0].Allow+days[1].Allow != 2*each || days[0].Refuse+days[1].Refuse != each {
				t.Errorf("got %v and %v", got, days)
			}
		}
	}
	check(map[string]int{"clinic0": each, "clinic1": each})
	sealed, _, _ := tallies.Get(l.journal, "tally")
	sealed.Tally = []byte(strings.ReplaceAll(string(sealed.Tally), "clinic1", "nowhere"))
	must(0, l.journal.Commit(tallies.Put("tally", sealed)))
	check(map[string]int{"clinic0": each, "clinic1": each})
	must(0, l.Redact(func(text string) string { return strings.ReplaceAll(text, "clinic1", "[forgotten]") }))
	check(map[string]int{"clinic0": each, "[forgotten]": each})
	if report := l.Verify(); !report.Intact {
		t.Error(report.Problem)
	}
}

func TestNoCellOfAnExportIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", " @SUM(A1)": "' @SUM(A1)", "-2": "'-2", "a;=1": "a;'=1", "a\n+1": "a\n'+1", `ls -l, "é"`: `ls -l, "é"`,
	} {
		var file strings.Builder
		must(0, WriteCSV(&file, newLog(t, api.AuditEntry{Tool: text, Summary: text}).Matching(t.Context(), Filter{})))
		if row := must(csv.NewReader(strings.NewReader(file.String())).ReadAll())[1]; row[5] != want || row[10] != want {
			t.Errorf("%q became %q", text, row)
		}
	}
}
