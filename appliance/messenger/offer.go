package messenger

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/messenger/platform"
	"github.com/factotum/factotum/appliance/messenger/rich"
)

// offer is a set of buttons, and exactly what they answer. Its id cannot be
// guessed, so only one who was shown the requests has it.
type offer struct {
	ID       string     `json:"id"`
	Task     string     `json:"task"`
	Requests []string   `json:"requests"`
	Edits    []api.Edit `json:"edits,omitempty"`
}

const (
	// gathering is how long a request waits for others like it.
	gathering = 400 * time.Millisecond
	// straggling is how long it waits for those that are known to be on their way.
	straggling = 10 * time.Second
	// headStart is how long a console or terminal that shows a request has it alone.
	headStart = 2 * time.Minute
)

// announce settles the offers whose requests are over, and makes those that
// are due. The channel tells when the next one is.
func (c *clerk) announce(now time.Time) <-chan time.Time {
	waiting := c.Broker.Requests()
	if c.Awaited != nil && len(among(waiting, c.Awaited.Requests)) == 0 {
		c.Awaited = nil
	}
	for _, o := range slices.Clone(c.Offers) {
		if len(among(waiting, o.Requests)) == 0 {
			c.settle(o, c.outcome(o))
		}
	}
	waiting = slices.DeleteFunc(waiting, func(r api.Request) bool {
		return slices.ContainsFunc(c.Offers, func(o offer) bool { return slices.Contains(o.Requests, r.ID) })
	})
	var waits []time.Duration
	for _, like := range grouped(waiting) {
		if wait := c.due(like[len(like)-1], now).Sub(now); wait > 0 {
			waits = append(waits, wait)
		} else {
			c.show(like, nil)
		}
	}
	if waits == nil {
		return nil
	}
	// Timers stand still while a laptop sleeps.
	return time.After(min(slices.Min(waits), time.Minute))
}

// due returns when to show a request or, if that lies ahead, to think again.
func (c *clerk) due(r api.Request, now time.Time) time.Time {
	at, others := r.Created.Add(gathering), c.Broker.Followers(r.Conversation)
	if !at.After(now) && now.Sub(r.Created) < straggling && c.moreLike(r) {
		at = now.Add(gathering)
	}
	if f := c.Follows[r.Conversation]; f != nil && !f.Away {
		return at
	} else if f != nil {
		others--
	}
	if others > 0 && now.Sub(r.Created) < headStart {
		at = now.Add(time.Second) // they may leave before then
	}
	if morning := c.Broker.QuietUntil(now); morning.After(at) {
		return morning
	}
	return at
}

// moreLike reports whether the model asked for more of an operation, and the
// service is still being asked what those calls would do.
func (c *clerk) moreLike(r api.Request) bool {
	if r.Operation == nil {
		return false
	}
	t, _ := c.Broker.Task(r.Task) // without it there is nothing to wait for
	unjudged := map[string]bool{}
	for _, step := range t.Steps {
		switch {
		case step.Reply != nil:
			for _, call := range step.Reply.Calls {
				if call.Tool == r.Tool {
					unjudged[call.ID] = true
				}
			}
		case step.Request != nil && step.Request.Call != nil:
			delete(unjudged, step.Request.Call.ID)
		case step.Started != nil:
			delete(unjudged, step.Started.Call.ID)
		case step.Result != nil:
			delete(unjudged, step.Result.Call)
		}
	}
	return len(unjudged) > 0
}

func among(requests []api.Request, ids []string) []api.Request {
	return slices.DeleteFunc(slices.Clone(requests), func(r api.Request) bool { return !slices.Contains(ids, r.ID) })
}

// grouped returns the requests that can be answered together, the oldest first.
func grouped(requests []api.Request) [][]api.Request {
	groups := map[string][]api.Request{}
	for _, r := range requests {
		groups[r.Group()] = append(groups[r.Group()], r)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []api.Request) int { return strings.Compare(a[0].ID, b[0].ID) })
}

func (c *clerk) showAll(context.Context, *letter) error {
	waiting := c.Broker.Requests()
	if len(waiting) == 0 {
		c.say("Nothing waits for you.")
	}
	for _, o := range slices.Clone(c.Offers) {
		if len(among(waiting, o.Requests)) > 0 {
			c.settle(o, "Shown again below.")
		}
	}
	for _, like := range grouped(waiting) {
		c.show(like, nil)
	}
	return nil
}

// show posts like requests whole, and then their buttons.
func (c *clerk) show(like []api.Request, edits []api.Edit) {
	const (
		withButtons = 1024 - spare // WhatsApp's limit
		mostShown   = 3            // messages, beyond which a file reads better
	)
	if len(like) > 1 { // in the order in which the model wrote them
		slices.SortFunc(like, func(a, b api.Request) int { return strings.Compare(a.Call.ID, b.Call.ID) })
	}
	r, o := like[0], offer{ID: rand.Text(), Task: like[0].Task, Edits: edits}
	for _, each := range like {
		o.Requests = append(o.Requests, each.ID)
	}
	heading, details := c.heading(like), details(like, edits)
	whole := slices.Concat(heading, rich.Plain("\n"), details)
	parcels, last := c.parcels(whole), parcel{Card: o.ID, Post: platform.Post{Text: whole, Buttons: c.buttons(o, like)}}
	switch {
	case len(whole.Split(withButtons, c.kind.Size)) == 1:
		parcels = nil
	case len(parcels) > mostShown:
		parcels = []parcel{{File: r.ID + ".txt", Data: []byte(details.String() + "\n")}}
		last.Text = heading.Add(0, "\nIt is too long for a message. Read all of it in "+r.ID+".txt, above.")
	default:
		last.Text = heading.Add(0, "\nAll of it is above, starting with "+r.ID+".")
	}
	c.Offers = append(c.Offers, o)
	c.post(append(parcels, last)...)
}

// settle takes an offer's buttons away.
func (c *clerk) settle(o offer, outcome string) {
	c.Offers = slices.DeleteFunc(c.Offers, func(other offer) bool { return other.ID == o.ID })
	c.post(parcel{Card: o.ID, Outcome: outcome})
}

// outcome says how an offer's requests were answered, here or elsewhere.
func (c *clerk) outcome(o offer) string {
	t, _ := c.Broker.Task(o.Task) // without it, all that is known is that they are over
	counts := map[string]int{}
	for _, step := range t.Steps {
		switch a := step.Answer; {
		case a == nil || !slices.Contains(o.Requests, a.Request):
		case a.Withdrawn:
			counts["Withdrawn"]++
		case a.Allow && a.Text != "":
			counts["Answered"]++
		case a.Allow:
			counts["Approved"]++
		default:
			counts["Denied"]++
		}
	}
	words := slices.Sorted(maps.Keys(counts))
	for i, word := range words {
		if len(o.Requests) > 1 {
			words[i] = fmt.Sprintf("%s: %d", word, counts[word])
		}
	}
	return cmp.Or(strings.Join(words, ". "), "Over") + "."
}
