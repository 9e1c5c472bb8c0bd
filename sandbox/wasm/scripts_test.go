package wasm

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/factotum/factotum/sandbox"
)

// TestScripts runs the cases in testdata. A case starts with its script, which
// the sections after it describe: "stdin", "file NAME", the expected "stdout",
// "stderr" and "status", and "wrote NAME".
func TestScripts(t *testing.T) {
	for file, language := range map[string]sandbox.Language{"python.txtar": sandbox.Python, "javascript.txtar": sandbox.JavaScript} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", file))
		must(t, err)
		for rest := archive.Files; len(rest) > 0; {
			end := 1
			for end < len(rest) && !strings.HasPrefix(rest[end].Name, "case ") {
				end++
			}
			sections := rest[:end]
			rest = rest[end:]
			t.Run(string(language)+"/"+strings.TrimPrefix(sections[0].Name, "case "), func(t *testing.T) {
				runCase(t, newTrial(t, language, string(sections[0].Data)), sections[1:])
			})
		}
	}
}

func runCase(t *testing.T, r *trial, sections []txtar.File) {
	r.Args, r.Call = []string{"one", "zwei ü", ""}, echoTools
	want := map[string]string{"stdout": "", "stderr": "", "status": "0\n"}
	for _, section := range sections {
		if name, ok := strings.CutPrefix(section.Name, "file "); ok {
			r.write(t, name, string(section.Data))
		} else if section.Name == "stdin" {
			r.Stdin = strings.NewReader(string(section.Data))
		} else {
			want[section.Name] = string(section.Data)
		}
	}
	if r.run(); r.err != nil {
		t.Fatal(r.err, r.stderr.String())
	}
	for what, wanted := range want {
		got := map[string]string{"stdout": r.stdout.String(), "stderr": r.stderr.String(), "status": strconv.Itoa(r.status) + "\n"}[what]
		if name, ok := strings.CutPrefix(what, "wrote "); ok {
			data, err := os.ReadFile(filepath.Join(r.dir, name))
			must(t, err)
			got = string(data)
		}
		if got != wanted {
			t.Errorf("%s:\n%s\nwanted:\n%s", what, got, wanted)
		}
	}
}

func TestTracebackMarksItsPlaceWhateverEndsTheLines(t *testing.T) {
	for _, program := range []string{"x = 0\ny = 1 / x", "\ufeffx = 0\r\ny = 1 / x\r\n"} {
		py(t, program).run().fails(t, 1, "line 2, in <module>\n    y = 1 / x\n        ~~^~~\n")
	}
}

func TestLargeCSVIsTotalledExactly(t *testing.T) {
	t.Parallel()
	r := py(t, `
import collections, csv, decimal, pathlib
totals = collections.defaultdict(decimal.Decimal)
with open("sales.csv", newline="", encoding="utf-8-sig") as f:
    for row in csv.DictReader(f):
        totals[row["region"]] += decimal.Decimal(row["amount"])
pathlib.Path("report.md").write_text("".join(f"| {region} | {total:,} |\n" for region, total in sorted(totals.items())))`)
	r.write(t, "sales.csv", "\ufeffregion,amount\r\n"+strings.Repeat("Süd,0.10\r\n\"North, far\",1.01\r\n", 25_000)).run().prints(t, "")
	if report, _ := os.ReadFile(filepath.Join(r.dir, "report.md")); string(report) != "| North, far | 25,250.00 |\n| Süd | 2,500.00 |\n" {
		t.Error(string(report))
	}
}

func TestDatabaseLeftInATransactionIsUnlocked(t *testing.T) {
	r := py(t, `
import sqlite3
sqlite3.kept = db = sqlite3.connect("a.db", timeout=0)
db.execute("create table if not exists t(n)")
print(db.execute("select count(*) from t").fetchone())
db.execute("insert into t values(1)")`)
	r.run().prints(t, "(0,)\n")
	r.run().prints(t, "(0,)\n")
}

// echoTools has a tool "echo", and an http_request that answers with the request.
func echoTools(_ context.Context, tool string, args json.RawMessage) (json.RawMessage, error) {
	var request map[string]any
	if err := json.Unmarshal(args, &request); err != nil {
		return nil, err
	}
	switch {
	case tool == "echo":
		return args, nil
	case tool != "http_request":
		return nil, errors.New("there is no tool " + tool)
	case request["url"] == "https://refused.example/":
		return nil, errors.New("the owner said no")
	}
	status := 200
	if strings.HasSuffix(request["url"].(string), "/missing") {
		status = 404
	}
	body, _ := json.Marshal(request)
	return json.Marshal(map[string]any{
		"status": status, "url": "https://example.com/final", "body_base64": body,
		"headers": map[string]string{"content-type": "application/json; charset=utf-8"},
	})
}
