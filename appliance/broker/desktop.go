package broker

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/internal/lazy"
)

const desktopConsents journal.Table[api.HostDesktop] = "desktop-consents"

// DesktopWarning is what the owner must know before tasks may ask for the host's desktop.
const DesktopWarning = "With this on, a task can ask to see this machine's screen and to use its mouse and keyboard, as you. " +
	"You approve that once for the task, and not each click. All that is on the screen goes to your model's provider.\n\n" +
	"NO SANDBOX STANDS AROUND THE DESKTOP. A task that has been fooled can do whatever you can do there: use the sites that you are logged in to, " +
	"and open a terminal to read your files and Factotum's keys, or to leave a program behind that acts as you later. None of that can be undone.\n\n" +
	"While a task has control, Factotum's console and commands can only deny and stop, so that it cannot click Approve. " +
	"A banner is on the screen; click it, or press Ctrl+Alt+Esc, to end the control."

// localDisplay has no host's name, which would lead over the network.
var localDisplay = lazy.Regexp(`^(unix)?:\d{1,5}(\.\d)?$`)

// HostDesktop returns the consent in force. If that cannot be read, there is none.
func (b *Broker) HostDesktop() api.HostDesktop {
	if consent, _, err := desktopConsents.Get(b.journal, "host"); err == nil && time.Now().Before(consent.Until) {
		return consent
	}
	return api.HostDesktop{}
}

// SetHostDesktop lets tasks ask for the host's desktop for a time, or no longer.
func (b *Broker) SetHostDesktop(consent api.DesktopConsent) (api.HostDesktop, error) {
	var state api.HostDesktop
	summary := "Turn desktop control off"
	if consent != (api.DesktopConsent{}) {
		display, err := displayOf(consent.XDisplay)
		if err := cmp.Or(checkConsent(consent.HostConsent, api.DesktopPhrase, "the consent"), err); err != nil {
			return state, err
		}
		state = api.HostDesktop{On: true, Until: time.Now().Add(consent.For), XDisplay: display}
		summary = fmt.Sprintf("Turn desktop control on for the display %s until %s", display.Display, state.Until.Format(time.RFC3339))
	}
	return state, b.ForOwner(api.AuditEntry{Tool: "host-desktop"}, func() (string, error) {
		return summary, b.journal.Commit(desktopConsents.Put("host", state))
	})
}

func displayOf(x api.XDisplay) (api.XDisplay, error) {
	if x.Display == "" {
		x = api.XDisplay{Display: os.Getenv("DISPLAY"), Authority: os.Getenv("XAUTHORITY")}
	}
	if x.Display == "" {
		return x, api.Conflict("there is no X11 desktop here, as DISPLAY is not set").WithHint("Run `factotum host-desktop on` in a terminal on that desktop")
	}
	if !localDisplay().MatchString(x.Display) {
		return x, api.BadInput("the display %q is not one of this machine's own, such as :0", x.Display)
	}
	if home, err := os.UserHomeDir(); err == nil && x.Authority == "" {
		x.Authority = filepath.Join(home, ".Xauthority")
	}
	return x, nil
}

// ControlEnded records that a task has lost the host's desktop.
func (b *Broker) ControlEnded(task, reason string) {
	// If this fails the journal is closed or full, and the control has ended all the same.
	_ = b.record(api.AuditEntry{
		Task: task, Caller: api.ByBroker, Tool: "host-desktop", Effect: api.Control, Outcome: api.Succeeded,
		Summary: "The control of this machine's desktop ended: " + reason,
	})
}
