// Package messenger lets the owner chat, be told and approve from a phone. Each
// paired platform has a line: what comes in is on disk before the platform is
// answered, and what goes out is on disk before it is sent.
package messenger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/connector"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/messenger/platform"
	"github.com/factotum/factotum/appliance/vault"
)

// Messengers is safe for concurrent use. Until Start it only lists and unpairs.
type Messengers struct {
	Broker   *broker.Broker
	Accounts *connector.Accounts
	Vault    *vault.Vault

	mu    sync.Mutex
	life  context.Context
	lines map[string]*line
}

// Start opens the lines of the paired platforms, until ctx ends.
func (ms *Messengers) Start(ctx context.Context) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	ms.life, ms.lines = ctx, map[string]*line{}
	for _, kind := range platform.Kinds() {
		ms.reopen(kind)
	}
}

// reopen leaves a platform with a line if it is paired, and else with none.
func (ms *Messengers) reopen(kind platform.Kind) {
	ms.close(kind)
	switch p, _, err := pairings.Get(ms.journal(), kind.Name); {
	case journal.Stalled(err):
		go ms.reopenLater(ms.life, kind)
	case p.Owner != "": // List tells of one that is damaged
		ms.open(kind, p, ms.Vault.Get(secretName(kind)), nil)
	}
}

// reopenLater waits for the disk to take writes again.
func (ms *Messengers) reopenLater(ctx context.Context, kind platform.Kind) {
	if ms.journal().Await(ctx) != nil {
		return
	}
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.lines[kind.Name] == nil {
		ms.reopen(kind)
	}
}

func (ms *Messengers) close(kind platform.Kind) {
	if l := ms.lines[kind.Name]; l != nil {
		l.stop()
		l.running.Wait()
		delete(ms.lines, kind.Name)
	}
}

func (ms *Messengers) journal() *journal.Journal { return ms.Broker.Journal() }

func secretName(kind platform.Kind) string { return "messenger " + kind.Name }

func kindOf(name string) (platform.Kind, error) {
	var names []string
	for _, kind := range platform.Kinds() {
		if names = append(names, kind.Name); strings.EqualFold(kind.Name, strings.TrimSpace(name)) {
			return kind, nil
		}
	}
	return platform.Kind{}, api.BadInput("the chat platforms are %s", strings.Join(names, ", "))
}

// List says how each platform stands.
func (ms *Messengers) List() (all []api.Messenger) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	for _, kind := range platform.Kinds() {
		all = append(all, ms.describe(kind))
	}
	return all
}

func (ms *Messengers) describe(kind platform.Kind) api.Messenger {
	l := ms.lines[kind.Name]
	if l != nil { // first, or a code could be seen as used and the pairing as not yet made
		l.mu.Lock()
		defer l.mu.Unlock()
	}
	p, _, err := pairings.Get(ms.journal(), kind.Name)
	unsent, errKeys := keys(ms.journal(), outbox, kind.Name)
	m := api.Messenger{
		Platform: kind.Name, Title: kind.Title, Steps: append([]string{}, kind.Steps...), Accounts: []string{},
		Secret: kind.Secret, HasSecret: ms.Vault.Get(secretName(kind)) != "", Webhook: cmp.Or(p.Webhook, kind.Webhook),
		Account: p.Account, Owner: p.Owner, Name: p.Name, Paired: p.Since, Unsent: len(unsent),
	}
	for _, a := range ms.Accounts.Of(kind.Name) {
		m.Accounts = append(m.Accounts, a.Name)
	}
	if l != nil {
		m.Listening, err = l.listening, cmp.Or(err, l.problems[hearing], l.problems[working], l.problems[sending])
		if l.code.live() {
			m.CodeExpires = l.code.expires
		}
	}
	if p.Owner != "" && !slices.Contains(m.Accounts, p.Account) {
		m.Listening, err = false, errors.New("its account is no longer connected")
	}
	if err := cmp.Or(err, errKeys); err != nil {
		m.Problem = ms.Vault.ScrubString(err.Error())
	}
	return m
}

// Checks has one for each paired platform.
func (ms *Messengers) Checks() (checks []api.Check) {
	for _, m := range ms.List() {
		c := api.Check{Name: m.Platform, Health: api.Degraded, Detail: fmt.Sprintf("paired with %s", cmp.Or(m.Name, m.Owner))}
		switch {
		case m.Problem != "":
			c.Detail, c.Fix = m.Problem, "it keeps trying; check the account with `factotum connect list`"
		case m.Owner == "":
			continue
		case !m.Listening:
			c.Detail, c.Fix = c.Detail+", but not listening", "chats are heard only while `factotum serve` runs"
		default:
			c.Health = api.Healthy
		}
		checks = append(checks, c)
	}
	return checks
}

// maxBehind keeps a task from filling the journal with files while a platform is down.
const maxBehind = 25

// SendFile queues a file for the chat that a conversation is held in or, if
// there is none, for every chat. It returns the platforms.
func (ms *Messengers) SendFile(conversation, name string, data []byte) (titles []string, err error) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	lines := slices.DeleteFunc(slices.Collect(maps.Values(ms.lines)), func(l *line) bool { return l.paired().Owner == "" })
	elsewhere := func(l *line) bool {
		d, _, _ := desks.Get(l.journal(), l.kind.Name) // at worst the file goes to every chat
		return d.Follows[conversation] == nil
	}
	if here := slices.DeleteFunc(slices.Clone(lines), elsewhere); len(here) > 0 {
		lines = here
	}
	if len(lines) == 0 {
		return nil, errors.New("no chat is paired, or `factotum serve` is not running; tell the owner where the file is instead")
	}
	for _, l := range lines {
		if unsent, _ := keysUpTo(l.journal(), outbox, l.kind.Name, maxBehind); len(unsent) == maxBehind {
			return nil, fmt.Errorf("%d messages wait to go to %s already", maxBehind, l.kind.Title)
		}
	}
	for _, l := range lines {
		titles, err = append(titles, l.kind.Title), errors.Join(err, l.journal().Commit(l.queue(parcel{File: name, Data: data})...))
		l.outgoing.ring()
	}
	slices.Sort(titles)
	return titles, err
}
