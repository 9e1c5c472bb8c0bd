package backup

import (
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app"
	"github.com/factotum/factotum/appliance/backup/homedir"
	"github.com/factotum/factotum/appliance/vault"
)

// These are paths in a home.
const (
	agentFiles = "agent_file_system"
	workRoot   = agentFiles + "/workspace"
	workState  = "state/workspace"
	appsState  = "state/apps"
	journalDB  = "state/journal.db"
	ownKey     = "state/" + vault.KeyFile
)

// folders are those that the owner may have made links of. A backup follows
// those links alone, and a restored home has the folders themselves.
var folders = []string{"state", agentFiles, workRoot, workState, appsState}

// leftOut reports whether a path is no part of a backup. All else is, so that a new store cannot be forgotten.
func leftOut(name string) bool {
	if inApps, ok := strings.CutPrefix(name, appsState+"/"); ok {
		return app.Rebuilt(inApps)
	}
	return homedir.Fixed(name) || matches(workState+"/drafts/*/work", name) ||
		slices.Contains([]string{"state/memory", "state/finder", "state/proxy", "state/" + vault.KeyringFile, "state/tidied"}, name)
}

// changedInPlace reports whether the broker or an app may go on to write to a
// file itself, where anything else is replaced whole.
func changedInPlace(name string) bool {
	dir, base := path.Split(name)
	return dir == agentFiles+"/" && slices.Contains(api.Records, base) || matches(workState+"/drafts/*/marks", name) ||
		api.Within(name, appsState) && !matches(appsState+"/*/backups/*", name)
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // the patterns are sound
	return matched
}
