package browser

import (
	"context"
	"errors"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/sandbox/browser/wire"
)

// live is a browser as the owner watches and steers it.
type live struct{ b *Browser }

func (l live) Look(ctx context.Context) (api.Frame, error) {
	picture, err := send(ctx, l.b, wire.Shoot, wire.Shot{Live: true})
	return api.Frame{JPEG: picture.Image, Width: wire.Width, Height: wire.Height, Title: picture.Tab.Title, Address: picture.Tab.URL}, err
}

func (l live) Input(ctx context.Context, in api.Input) error {
	if in.Kind == api.GoTo {
		return l.visit(ctx, in.Text)
	}
	return l.b.steer(ctx, wire.Input{
		Kind: wire.InputKind(in.Kind), X: in.X, Y: in.Y, DX: in.DX, DY: in.DY, Clicks: in.Clicks, Button: string(in.Button), Key: in.Key, Text: in.Text,
	})
}

func (b *Browser) steer(ctx context.Context, in wire.Input) error {
	passwords, err := send(ctx, b, wire.Steer, in)
	b.secrets.learn(passwords...)
	return err
}

func (l live) visit(ctx context.Context, address string) error {
	if !strings.Contains(address, "://") {
		address = "https://" + strings.TrimSpace(address)
	}
	u, err := policy.ParseURL(address)
	if err != nil || origin(address) == nil {
		return errors.New("that is not a web address")
	}
	w, err := l.b.windowFor(ctx, policy.Site(u))
	if err != nil {
		return err
	}
	w.with(func() { w.traffic.failure = nil })
	if _, err := send(ctx, l.b, wire.Go, wire.Visit{Window: w.ticket, URL: u.String()}); err != nil {
		w.with(func() { err = w.traffic.failure })
		return err
	}
	return nil
}

func (b *Browser) handedBack(ctx context.Context, keep bool) error {
	_ = b.steer(ctx, wire.Input{}) // for a password that is still in its field, if there is a page
	b.mu.Lock()
	for _, w := range b.windows {
		w.rules.LoggedIn = true
	}
	b.mu.Unlock()
	if keep {
		return b.keepFront(ctx)
	}
	return nil
}

// HandOver asks the owner to do something in the browser, and reports on the page that they leave.
func (b *Browser) HandOver(ctx context.Context, c *tool.Call, wish string) (tool.Result, error) {
	if !b.Console {
		return tool.Result{}, errors.New("the owner can take over only in the console, which is not running; ask them to start `factotum serve`, and to ask again there")
	}
	handedBack, cancel := b.show().Want(wish)
	defer cancel()
	asking, done := context.WithCancelCause(ctx)
	defer done(nil)
	go func() {
		select {
		case <-handedBack:
			done(tool.Answered("I have handed the browser back."))
		case <-asking.Done():
		}
	}()
	said, err := c.Question(asking, wish+"\n\nTake over the browser in the console, and hand it back when you are done. Type no password here.")
	if err != nil {
		return tool.Result{}, err
	}
	result, err := b.Snapshot(ctx, c, 0, "")
	result.Text = "The owner says: " + said + "\n" + result.Text
	return result, err
}
