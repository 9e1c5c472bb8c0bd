package broker

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/hook"
)

// offer is all that the owner can trust, as it was on disk at one moment.
type offer struct {
	settings config.Offer
	hooks    hook.Offer
}

func (b *Broker) offer() (o offer, err error) {
	if o.settings, err = b.config.Offer(); err == nil {
		o.hooks, err = b.hooks.Offer(b.config.Recent().Rules.Blacklist.Covers)
	}
	if err != nil {
		return o, api.Conflict("%v", err)
	}
	return o, nil
}

func (o offer) waiting() bool { return len(o.settings.Loosenings)+len(o.hooks.Diffs) > 0 }

func (b *Broker) describe(o offer) api.Trust {
	content, _ := json.Marshal([]any{o.settings.Text, o.hooks.Files}) // bytes always encode
	t := api.Trust{
		Hash: fmt.Sprintf("%.16x", sha256.Sum256(content)), Waiting: o.waiting(), Hooks: len(b.hooks.Trusted().Hooks),
		Changes: append(append([]string{}, o.settings.Loosenings...), o.hooks.Changes...),
		Files:   append([]api.Change{}, o.hooks.Diffs...), Unused: append([]string{}, o.hooks.Unused...),
	}
	for _, key := range o.settings.Unused {
		t.Unused = append(t.Unused, key+" in "+o.settings.Path)
	}
	return t
}

// Trust returns what waits for the owner's trust.
func (b *Broker) Trust() (api.Trust, error) {
	o, err := b.offer()
	if err != nil {
		return api.Trust{}, err
	}
	return b.describe(o), nil
}

// GiveTrust puts the workspace's settings and the hooks in force, if they still
// are what the owner was shown. It returns what that changed.
func (b *Broker) GiveTrust(hash string) (t api.Trust, err error) {
	b.trusting.Lock()
	defer b.trusting.Unlock()
	err = b.ForOwner(api.AuditEntry{Tool: "trust", Payload: b.brief(hash)}, func() (string, error) {
		o, err := b.offer()
		if err != nil {
			return "", err
		}
		if t = b.describe(o); t.Hash != hash {
			return "", api.Conflict("the files do not have the hash %s, so nothing was trusted", hash).
				WithHint("See what they hold now with `factotum trust`")
		}
		changes := t.Changes
		for _, file := range t.Files {
			changes = append(changes, fmt.Sprint(file.Kind, " ", file.Path))
		}
		t.Waiting, t.Hooks = false, len(o.hooks.Hooks)
		return "Trust: " + strings.Join(changes, "; "), errors.Join(b.hooks.Trust(o.hooks), b.config.Trust(o.settings))
	})
	return t, err
}

// remindOfTrust tells the owner of a new task that an edit is not in force.
func (t *task) remindOfTrust() error {
	text := "The workspace's settings or the hooks have changes that do not count until you trust them. See `factotum trust`."
	if o, err := t.offer(); err != nil {
		text = t.brief(err.Error()) + ". What you last trusted stays in force."
	} else if !o.waiting() {
		return nil
	}
	return t.conversation.Record(conversation.Add(api.Step{Notice: &api.Notice{Text: text}}))
}
