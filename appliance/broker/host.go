package broker

import (
	"os"
	"strings"
	"sync"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/sandbox/host"
)

// consents holds the owner's consent, and only the owner's socket leads to it.
const consents journal.Table[api.HostMode] = "consents"

const longestHostMode = 30 * 24 * time.Hour

var probeWalls = sync.OnceValue(host.Probe)

// HostMode returns the consent in force. If that cannot be read, there is none.
func (b *Broker) HostMode() api.HostMode {
	if mode, _, err := consents.Get(b.journal, "host"); err == nil && time.Now().Before(mode.Until) {
		return mode
	}
	return api.HostMode{}
}

// HostWarning is what the owner must know of host mode on this system.
func HostWarning() string {
	warning := "In host mode, a task can ask to run commands on this machine, as you, outside any sandbox. Each one asks first. " +
		"A command that you approve can read, change and send out your files, and leave behind programs that run later with no limits. " +
		"Nothing that it does outside the workspace can be undone.\n\n"
	if err := probeWalls(); err != nil {
		warning += "THIS SYSTEM CANNOT KEEP SUCH A COMMAND AWAY FROM FACTOTUM (" + err.Error() + "). " +
			"It could read your keys and blacklisted files, approve its own requests, and change the workspace with no review."
		return warning
	}
	warning += "While it runs, it cannot reach Factotum's state, socket or console, or blacklisted paths; " +
		"it cannot use sudo; and its changes to the workspace go to the draft."
	if os.Geteuid() == 0 {
		warning += " But FACTOTUM RUNS AS ROOT, so a command can read the disk itself and rewrite the system, which gets around all that."
	}
	return warning
}

// SetHostMode turns host mode on for a time, or off.
func (b *Broker) SetHostMode(consent api.HostConsent) (api.HostMode, error) {
	var mode api.HostMode
	summary := "Turn host mode off"
	if consent != (api.HostConsent{}) {
		if err := checkConsent(consent, api.HostPhrase, "host mode"); err != nil {
			return mode, err
		}
		mode = api.HostMode{On: true, Until: time.Now().Add(consent.For), Confined: probeWalls() == nil}
		summary = "Turn host mode on until " + mode.Until.Format(time.RFC3339)
	}
	return mode, b.ForOwner(api.AuditEntry{Tool: "host-mode"}, func() (string, error) {
		return summary, b.journal.Commit(consents.Put("host", mode))
	})
}

func checkConsent(consent api.HostConsent, phrase, what string) error {
	if !strings.EqualFold(strings.Join(strings.Fields(consent.Phrase), " "), phrase) {
		return api.Conflict("that is not the phrase, so nothing has changed")
	}
	if consent.For <= 0 || consent.For > longestHostMode {
		return api.BadInput("%s can last from a moment to 30 days (720h)", what)
	}
	return nil
}
