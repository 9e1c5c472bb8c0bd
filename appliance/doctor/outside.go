package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

// accounts asks each connected service who the owner is there.
func (d Doctor) accounts(ctx context.Context) (checks []api.Check) {
	for _, c := range d.Accounts.List() {
		if !c.Connected {
			continue
		}
		tried, err := d.Accounts.Try(ctx, c)
		detail := "it answers, as " + cmp.Or(c.Who, c.Account)
		if !tried {
			detail = "not tried, as it has no request that is sure to be harmless"
		}
		checks = append(checks, verdict(c.Service+"@"+c.Account, detail, err,
			fmt.Sprintf("if the service is up, sign in again with `factotum connect %s --account %s`", c.Service, c.Account)))
	}
	return checks
}

// reviews finds the skills and MCP servers that no task can use until the owner has looked.
func (d Doctor) reviews(ctx context.Context) api.Check {
	const name = "extensions"
	servers, err := d.Client.MCPServers(ctx)
	if err != nil {
		return verdict(name, "", err, "correct the file, or restore a backup")
	}
	skills, err := d.Client.Skills(ctx)
	var waiting []string
	for _, s := range servers {
		if !s.Active {
			waiting = append(waiting, "factotum mcp review "+s.Name)
		}
	}
	for _, s := range skills {
		if !s.Active {
			waiting = append(waiting, "factotum skills review "+s.Name)
		}
	}
	if err == nil && len(waiting) > 0 {
		return api.Check{Name: name, Health: api.Degraded, Detail: "some are off until you review them", Fix: strings.Join(waiting, "; ")}
	}
	return verdict(name, fmt.Sprintf("%d skills and %d MCP servers are reviewed; no server was started", len(skills), len(servers)), err, "correct the file, or restore a backup")
}
