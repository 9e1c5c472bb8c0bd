package broker

import (
	"path/filepath"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
)

// OnOwnersFiles audits work that the owner asked for on files of their own, and
// refuses it if one of their absolute paths is blacklisted.
func (b *Broker) OnOwnersFiles(tool, summary string, paths []string, do func(*config.Config) error) error {
	settings, entry := b.settings(), api.AuditEntry{Caller: api.ByOwner, Tool: tool, Summary: summary}
	for _, name := range paths {
		if !filepath.IsAbs(name) {
			return api.BadInput("%q is not an absolute path", name)
		}
		if barred := settings.Rules.Blacklist; barred.Covers(filepath.Clean(name)) || barred.Covers(config.RealPath(name)) {
			entry.Verdict, entry.Reasons = api.Refuse, []string{name + " is blacklisted"}
			if err := b.record(entry); err != nil {
				return err
			}
			return api.Conflict("refused: %s", entry.Reasons[0])
		}
	}
	return b.ForOwner(entry, func() (string, error) { return summary, do(settings) })
}
