package policy

import (
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// CommandRule decides the commands that start with Prefix.
type CommandRule struct {
	Prefix        []string
	Verdict       api.Verdict
	Justification string
}

// String names the rule in a reason.
func (r CommandRule) String() string {
	text := "the rule on " + excerpt(strings.Join(r.Prefix, " "))
	if r.Justification != "" {
		text += " (" + r.Justification + ")"
	}
	return text
}
