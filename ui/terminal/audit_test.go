package terminal

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"
)

// The OpenAPI file is made from the source, and so has every constant of a type.
func TestTheLogCanBeFilteredByEveryEffectAndCaller(t *testing.T) {
	spec, err := os.ReadFile("../../docs/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	list, _, _ := new(app).auditCommand().Find([]string{"list"})
	for flag, kind := range map[string]string{"effect": "Effect", "caller": "Caller"} {
		values := gjson.GetBytes(spec, "components.schemas."+kind+".examples").Array()
		if len(values) == 0 {
			t.Errorf("the file has no %s", kind)
		}
		for _, value := range values {
			if err := list.Flags().Set(flag, value.Str); err != nil {
				t.Error(err)
			}
		}
	}
}
