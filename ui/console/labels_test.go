package console

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

// The OpenAPI file is made from the source, and so has every constant of a type.
func TestTheLogHasALabelForEveryEffectAndCaller(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	spec := read("../../docs/openapi.json")
	for _, list := range []struct{ kind, file, name string }{{"Effect", "filters.js", "effects"}, {"Caller", "row.js", "callers"}} {
		var want, got []string
		for _, value := range gjson.Get(spec, "components.schemas."+list.kind+".examples").Array() {
			want = append(want, value.Str)
		}
		labels := regexp.MustCompile(`const ` + list.name + ` = \{[^}]*`).FindString(read("static/activity/" + list.file))
		for _, key := range regexp.MustCompile(`(\w+): "`).FindAllStringSubmatch(labels, -1) {
			got = append(got, key[1])
		}
		slices.Sort(want)
		if slices.Sort(got); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s has labels for %q, want %q", list.file, got, want)
		}
	}
}
