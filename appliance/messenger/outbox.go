package messenger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/connector/engine"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/messenger/platform"
	"github.com/factotum/factotum/appliance/messenger/rich"
	"github.com/factotum/factotum/appliance/tool"
)

// parcel is one thing to do in the owner's chat: post a text, send a file or settle a card.
type parcel struct {
	platform.Post
	File string `json:"file,omitempty"`
	Data []byte `json:"data,omitempty"`
	// Card is the one whose buttons these are or, with an Outcome, that is over.
	Card    string `json:"card,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// Needed is the key of the buttons that must not go without this parcel.
	Needed string `json:"needed,omitempty"`
}

// receipt is a message that was posted.
type receipt struct {
	Message string    `json:"message"`
	Text    rich.Text `json:"text"`
}

const (
	repeatMark = "(Sent again, in case it did not arrive.)\n"
	// spare is the room that each message leaves for that mark, or for a card's outcome.
	spare = 120
)

// parcels splits a text at the platform's limit.
func (l *line) parcels(text rich.Text) (all []parcel) {
	for _, message := range text.Split(l.kind.Limit-spare, l.kind.Size) {
		all = append(all, parcel{Post: platform.Post{Text: message}})
	}
	return all
}

// queue returns the ops that put parcels in the outbox. Buttons go only after all that they answer.
func (l *line) queue(parcels ...parcel) (ops []journal.Op) {
	for i := range parcels {
		parcels[i].Key = journal.NewID("out")
	}
	for i, p := range parcels {
		if last := parcels[len(parcels)-1]; len(last.Buttons) > 0 && i < len(parcels)-1 {
			p.Needed = last.Key
		}
		ops = append(ops, outbox.Put(l.key(p.Key), p))
	}
	return ops
}

// send empties the outbox, in order, whenever the platform takes messages.
func (l *line) send(ctx context.Context) error {
	for ctx.Err() == nil {
		p, found, err := first(l, outbox)
		to := l.paired()
		closed := l.kind.Window > 0 && time.Since(to.Heard) > l.kind.Window
		if found && !closed && err == nil {
			err = l.dispatch(ctx, to.Chat, p)
		}
		if err != nil {
			return err
		}
		if found && closed {
			err = fmt.Errorf("%s takes messages only for a day after your last one, so write to the bot to get those that wait", l.kind.Title)
		}
		if l.note(sending, err); !found || closed {
			select {
			case <-ctx.Done():
			case <-l.outgoing:
			}
		}
	}
	return nil
}

// dispatch sends a parcel and strikes it off. No platform but Discord can tell
// a repeat, so one whose fate is unknown goes again and says so.
func (l *line) dispatch(ctx context.Context, chat string, p parcel) error {
	j, name := l.journal(), l.kind.Name
	last, _, err := tried.Get(j, name)
	if err := cmp.Or(err, j.Write(tried.Put(name, p.Key)), l.Broker.Telling(l.kind.Title, p.Text.String()+p.Outcome+string(p.Data))); err != nil {
		return err
	}
	done, err := l.deliver(ctx, chat, p, last == p.Key)
	if err != nil && ctx.Err() == nil && !l.passes(err) {
		done, err = l.excuse(ctx, chat, p, err)
	}
	switch {
	case err == nil:
		return j.Write(append(done, outbox.Delete(l.key(p.Key)))...)
	case last != p.Key && ctx.Err() == nil && !errors.Is(err, tool.ErrUncertain):
		return errors.Join(err, j.Write(tried.Delete(name)))
	}
	return err
}

// passes reports whether a failure is no fault of what was sent.
func (l *line) passes(err error) bool {
	return failureOf(err).Wait > 0 || errors.Is(err, tool.ErrUncertain) || engine.Rejected(err) ||
		slices.ContainsFunc(l.kind.Passing, func(words string) bool { return strings.Contains(err.Error(), words) })
}

func (l *line) deliver(ctx context.Context, chat string, p parcel, again bool) ([]journal.Op, error) {
	switch {
	case p.File != "":
		if again {
			if _, err := l.platform.Post(ctx, chat, platform.Post{Text: rich.Plain(repeatMark + p.File), Key: p.Key + "r"}); err != nil {
				return nil, err
			}
		}
		return nil, l.platform.Upload(ctx, chat, p.File, p.Data)
	case p.Outcome != "":
		r, found, err := posted.Get(l.journal(), l.key(p.Card))
		if found {
			err = l.platform.Revise(ctx, chat, r.Message, r.Text.Add(0, "\n").Add(rich.Bold, p.Outcome), p.Outcome)
		}
		return []journal.Op{posted.Delete(l.key(p.Card))}, err
	}
	post := p.Post
	if again {
		post.Text = append(rich.Plain(repeatMark), p.Text...)
	}
	message, err := l.platform.Post(ctx, chat, post)
	if p.Card == "" {
		return nil, err
	}
	return []journal.Op{posted.Put(l.key(p.Card), receipt{message, p.Text})}, err
}

// excuse tells the owner of a parcel that the platform refuses. If even that is
// refused, the fault is not the parcel's, and it stays.
func (l *line) excuse(ctx context.Context, chat string, p parcel, refusal error) (done []journal.Op, err error) {
	if p.Outcome != "" { // the message may have been deleted, and its buttons are dead either way
		return []journal.Op{posted.Delete(l.key(p.Card))}, nil
	}
	words := fmt.Sprintf("%.200s could not be sent here, so see the console. %s", cmp.Or(p.File, "A message"), refusal)
	_, err = l.platform.Post(ctx, chat, platform.Post{Text: rich.Plain(l.Vault.ScrubString(words)), Key: p.Key + "x"})
	return []journal.Op{outbox.Delete(l.key(p.Needed))}, err
}
