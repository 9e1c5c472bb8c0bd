package policy

import "github.com/factotum/factotum/appliance/api"

// CommandRule decides the commands that start with Prefix.
type CommandRule struct {
	Prefix        []string
	Verdict       api.Verdict
	Justification string
}
