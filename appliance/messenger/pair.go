package messenger

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/messenger/platform"
	"github.com/factotum/factotum/appliance/vault"
	"github.com/factotum/factotum/internal/lazy"
)

const (
	codeLife  = 10 * time.Minute
	codeTries = 5
)

// code is kept in memory alone, so a restart voids it.
type code struct {
	digits  string
	expires time.Time
	tries   int
}

var codeShape = lazy.Regexp(`^(?:[/!](?:start|pair)\s+)?(\d{4})[ -]?(\d{4})$`)

func newCode() *code {
	n, _ := rand.Int(rand.Reader, big.NewInt(1e8)) // which does not fail
	return &code{digits: fmt.Sprintf("%08d", n), expires: time.Now().Add(codeLife), tries: codeTries}
}

func (c *code) live() bool { return c != nil && c.tries > 0 && time.Now().Before(c.expires) }

// opens reports whether a text is the code. One that only looks like it uses up a try.
func (c *code) opens(text string) bool {
	guess := codeShape().FindStringSubmatch(strings.Trim(text, " \t\r\n`*")) // pasting can bring its style along
	if guess == nil || !c.live() {
		return false
	}
	c.tries--
	return subtle.ConstantTimeCompare([]byte(guess[1]+guess[2]), []byte(c.digits)) == 1
}

// Pair listens on a platform for a new code. Whoever is paired stays so until it is used.
func (ms *Messengers) Pair(ctx context.Context, name string, order api.Pairing) (made api.PairingCode, err error) {
	kind, err := kindOf(name)
	if err != nil {
		return made, err
	}
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.life == nil {
		return made, api.Conflict("chats are heard only while `factotum serve` runs").WithHint("Start it, and pair again")
	}
	p, secret, bot, err := ms.plan(ctx, kind, order)
	if err != nil {
		return made, err
	}
	c := newCode()
	made = api.PairingCode{Code: c.digits[:4] + "-" + c.digits[4:], Expires: c.expires, Bot: bot, Webhook: p.Webhook}
	if p.Webhook != "" {
		made.VerifyToken = ms.verifyToken()
	}
	err = ms.forOwner("Make a code to pair "+kind.Title, func() error {
		ms.close(kind)
		l := ms.open(kind, p, secret, c)
		err := l.await(ctx)
		if err == nil && secret != "" {
			err = ms.Vault.Set(secretName(kind), secret)
		}
		if err != nil {
			ms.reopen(kind)
			return api.Conflict("%s cannot be heard: %s", kind.Title, ms.Vault.ScrubString(err.Error()))
		}
		time.AfterFunc(codeLife, func() { ms.lapse(l) })
		return nil
	})
	return made, err
}

// plan checks an order, and fills in what it leaves out.
func (ms *Messengers) plan(ctx context.Context, kind platform.Kind, order api.Pairing) (p pairing, secret, bot string, err error) {
	if p, _, err = pairings.Get(ms.journal(), kind.Name); err != nil {
		return p, "", "", err
	}
	client, err := ms.Accounts.Client(kind.Name, cmp.Or(order.Account, p.Account))
	if err != nil {
		return p, "", "", err
	}
	token, errToken := client.Token(ctx)
	secret, errSecret := vault.Tidy(cmp.Or(order.Secret, ms.Vault.Get(secretName(kind))))
	p.Webhook = cmp.Or(strings.TrimSpace(order.Webhook), p.Webhook, kind.Webhook)
	address, _ := netip.ParseAddrPort(strings.Replace(p.Webhook, "localhost:", "127.0.0.1:", 1))
	switch {
	case errToken != nil || errSecret != nil:
		err = api.BadInput("%v", cmp.Or(errToken, errSecret))
	case p.Owner != "" && p.Account != client.Account.Name:
		err = api.Conflict("%s is paired through the account %s", kind.Title, p.Account).WithHint("Unpair it first")
	case strings.HasPrefix(token, "xoxp-"):
		err = api.BadInput("that account acts as you, and a chat needs a bot").WithHint("Connect the bot's token as slack@bot, and pair that")
	case kind.Secret != "" && secret == "":
		err = api.BadInput("%s also needs its %s", kind.Title, kind.Secret)
	case kind.Secret == "" && secret != "", kind.Webhook == "" && p.Webhook != "":
		err = api.BadInput("that is more than %s needs; leave it out", kind.Title)
	case p.Webhook != "" && (!address.Addr().IsLoopback() || address.Port() == 0):
		err = api.BadInput("the webhook listens on loopback only, at an address like %s", kind.Webhook).WithHint("Expose it through a tunnel")
	}
	p.Account = client.Account.Name
	return p, secret, client.Account.Who, err
}

func (ms *Messengers) verifyToken() string {
	return hex.EncodeToString(ms.Vault.Derive("webhook")[:16])
}

// lapse closes a line whose code was never used.
func (ms *Messengers) lapse(l *line) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if ms.lines[l.kind.Name] == l && l.paired().Owner == "" {
		ms.close(l.kind)
	}
}

// adopt makes the owner of a message's sender. The caller holds the line's lock.
func (l *line) adopt(m platform.Incoming) error {
	p := l.pairing
	p.Owner, p.Name, p.Chat, p.Last, p.Since, p.Heard = m.From, fmt.Sprintf("%.80s", m.Name), m.Chat, m.Message, time.Now(), cmp.Or(m.Time, time.Now())
	welcome := l.queue(l.parcels(l.help("Paired. Write to me as you would in the console."))...)
	return l.forOwner(fmt.Sprintf("Pair %s with the account %s (%s)", l.kind.Title, p.Owner, p.Name), func() error {
		l.pairing, l.code = p, nil
		defer l.incoming.ring()
		defer l.outgoing.ring()
		return l.journal().Commit(append(welcome, pairings.Put(l.kind.Name, p), taken.Put(l.key(m.ID), true))...)
	})
}

// Unpair forgets a platform's owner and second secret, with all that waited to come or go.
func (ms *Messengers) Unpair(name string) (api.Messenger, error) {
	kind, err := kindOf(name)
	if err != nil {
		return api.Messenger{}, err
	}
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if m := ms.describe(kind); m.Owner == "" && !m.HasSecret && ms.lines[kind.Name] == nil {
		return m, api.NotFound("%s is not paired", kind.Title)
	}
	j := ms.journal()
	err = ms.forOwner("Unpair "+kind.Title, func() error {
		ms.close(kind)
		in, errIn := emptying(j, inbox, kind.Name)
		out, errOut := emptying(j, outbox, kind.Name)
		cards, errCards := emptying(j, posted, kind.Name)
		ops := slices.Concat(in, out, cards, []journal.Op{pairings.Delete(kind.Name), desks.Delete(kind.Name)})
		return errors.Join(errIn, errOut, errCards, j.Commit(ops...), ms.Vault.Set(secretName(kind), ""))
	})
	return ms.describe(kind), err
}

// forOwner audits a change to who can reach the owner.
func (ms *Messengers) forOwner(summary string, do func() error) error {
	return ms.Broker.ForOwner(api.AuditEntry{Tool: "messenger"}, func() (string, error) { return summary, do() })
}
