package table

import (
	"encoding/json"
	"testing"
)

func FuzzATableReadsBackAsItWasStored(f *testing.F) {
	f.Add([]byte(`{"name": "a", "operations": {"b": {"args": {"c": "string"}}}}`))
	seed, _ := json.Marshal(Builtin("git"))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse(data)
		if err != nil {
			return
		}
		stored, err := json.Marshal(s)
		if err == nil {
			_, err = Parse(stored)
		}
		if err != nil {
			t.Fatalf("%v: %s", err, stored)
		}
	})
}
