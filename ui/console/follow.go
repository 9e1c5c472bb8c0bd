package console

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/factotum/factotum/appliance/api"
)

// event is one line of a followed conversation, as the page gets it.
type event struct {
	api.Event
	// HTML is a reply's text or, with Typing, all of it that is written so far.
	HTML string `json:"html,omitempty"`
}

// follow streams a conversation until the page or the broker leaves. The page
// then asks again for what came after its last step.
func (c *Console) follow(e echo.Context) error {
	after, err := strconv.Atoi(e.QueryParam("after"))
	if err != nil {
		return api.BadInput("after must be the number of a step")
	}
	ctx, cancel := context.WithCancel(e.Request().Context())
	defer cancel()
	events := make(chan api.Event, 64)
	var broken error
	go func() {
		defer close(events)
		broken = pump(ctx, c.client.Follow(ctx, e.Param("id"), after), events)
	}()
	e.Response().Header().Set("Content-Type", "application/x-ndjson")
	f := feed{markdown: c.markdown, lines: json.NewEncoder(e.Response())}
	for err == nil {
		select {
		case next, ok := <-events:
			if !ok {
				return broken
			}
			err = f.take(next)
		case <-f.due:
			err = f.showTyped()
		}
		if len(events) == 0 {
			e.Response().Flush()
		}
	}
	return err
}

func pump(ctx context.Context, from api.Events, to chan<- api.Event) error {
	for e, err := range from {
		if err != nil {
			return err
		}
		select {
		case to <- e:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// feed renders replies on their way to the page.
type feed struct {
	markdown *markdown
	lines    *json.Encoder
	typed    strings.Builder
	due      <-chan time.Time // when to show what was typed; nil if it is shown
}

func (f *feed) take(e api.Event) error {
	out := event{Event: e}
	switch {
	case e.Typing != nil:
		f.addTyped(*e.Typing)
		return nil
	case e.Step != nil && e.Step.Reply != nil:
		out.HTML, e.Step.Reply = f.markdown.render(e.Step.Reply.Text), &api.Reply{}
		fallthrough
	case e.Step != nil && (e.Step.Halted != nil || e.Step.Ended != nil):
		f.typed.Reset()
		f.due = nil
	}
	return f.lines.Encode(out)
}

// addTyped waits longer as the reply grows, since each showing renders it whole.
func (f *feed) addTyped(t api.Typing) {
	if t.Restart {
		f.typed.Reset()
	}
	f.typed.WriteString(t.Text)
	if f.due == nil {
		f.due = time.After(30*time.Millisecond + time.Duration(f.typed.Len())*10*time.Microsecond)
	}
}

func (f *feed) showTyped() error {
	f.due = nil
	return f.lines.Encode(event{api.Event{Typing: &api.Typing{}}, f.markdown.render(f.typed.String())})
}
