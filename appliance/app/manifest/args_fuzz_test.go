package manifest

import "testing"

func FuzzACallGetsExactlyTheArgumentsThatAreDeclared(f *testing.F) {
	f.Add(`{"id": "integer?", "when": "date", "how": "a|b?", "link": "url?"}`, []byte(`{"when": "2026-01-02", "id": 3}`))
	f.Fuzz(func(t *testing.T, declared string, given []byte) {
		m, err := Parse([]byte(`{"title": "A", "operations": {"a": {"sql": "SELECT 1", "args": ` + declared + `}}}`))
		if err != nil {
			return
		}
		for _, operation := range m.Operations {
			values, err := operation.Args.Read(given)
			for _, a := range operation.Args {
				if err == nil && (len(values) > len(operation.Args) || values[a.Name] == nil && !a.Optional) {
					t.Fatalf("%v took %v", operation.Args, values)
				}
			}
		}
	})
}
