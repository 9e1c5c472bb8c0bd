package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/proxy"
	"github.com/factotum/factotum/sandbox/browser/wire"
)

// window holds the pages that were opened for one site, and those that they led
// to. No other window has that site's cookies, or learns what was typed here.
type window struct {
	b           *Browser
	ticket      string
	interceptor *proxy.Interceptor
	// judging puts requests to the owner one at a time, as an answer may cover the next.
	judging sync.Mutex

	// The browser's mu guards the rest.
	rules *policy.Window
	// opened are the addresses that the model chose.
	opened []*url.URL
	// local says that its page is on one of the allowed endpoints, and so may reach them.
	local bool
	// kept says that it has the login of its site, and single that it is for one reading.
	kept, single bool
	// paying says that the last action looked like a purchase.
	paying  bool
	audited map[string]bool
	traffic *traffic
}

// traffic is what has gone on in a window since the last action began.
type traffic struct {
	// These count the requests that are under way: all, those that load a tab's page or
	// were approved, and those that await a verdict.
	flying, navigating, waiting int
	stirred                     time.Time
	// failure is why the last page did not load, and notes are for the model.
	failure error
	notes   []string
}

func (b *Browser) window(ticket string) *window {
	return b.findWindow(func(w *window) bool { return w.ticket == ticket })
}

func (b *Browser) findWindow(matches func(*window) bool) *window {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.IndexFunc(b.windows, matches); i >= 0 {
		return b.windows[i]
	}
	return nil
}

func (b *Browser) siteWindow(site string) *window {
	return b.findWindow(func(w *window) bool { return w.rules.Home == site && !w.single })
}

// windowFor returns a site's window, and opens it with the site's kept login if need be.
func (b *Browser) windowFor(ctx context.Context, site string) (*window, error) {
	if w := b.siteWindow(site); w != nil {
		return w, nil
	}
	kept, err := b.login(site)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the kept login of %s: %w", site, err)
	}
	return b.openWindow(ctx, &window{rules: policy.NewWindow(site), kept: err == nil}, kept)
}

func (b *Browser) openWindow(ctx context.Context, w *window, kept login) (*window, error) {
	w.b, w.ticket, w.audited, w.traffic = b, rand.Text()[:wire.TicketSize], map[string]bool{}, &traffic{}
	w.rules.LoggedIn = w.kept
	w.interceptor = b.Proxy.Intercept(b.life, w.serve)
	b.mu.Lock()
	b.windows = append(b.windows, w)
	b.mu.Unlock()
	if _, err := send(ctx, b, wire.OpenWindow, wire.Window{Ticket: w.ticket, Login: kept.State}); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *window) close() {
	w.with(func() { w.b.windows = slices.DeleteFunc(w.b.windows, func(other *window) bool { return other == w }) })
	w.interceptor.Close()
	_, _ = send(w.b.life, w.b, wire.CloseWindow, w.ticket) // it can reach nothing either way
}

// with holds the window's state still.
func (w *window) with(do func()) {
	w.b.mu.Lock()
	defer w.b.mu.Unlock()
	do()
}

// count adds a request to one of the counts of the current traffic, until done is called.
func (w *window) count(pick func(*traffic) *int) (done func()) {
	var t *traffic
	add := func(n int) {
		w.with(func() {
			if t == nil {
				t = w.traffic
			}
			*pick(t) += n
			t.stirred = time.Now()
		})
	}
	add(1)
	return sync.OnceFunc(func() { add(-1) })
}

func (w *window) note(format string, args ...any) {
	const most = 10
	text := fmt.Sprintf(format, args...)
	w.with(func() {
		if t := w.traffic; len(t.notes) < most && !slices.Contains(t.notes, text) {
			t.notes = append(t.notes, text)
		}
	})
}

// settle returns once the window is quiet, or has had its time. That does not
// count the time for which a request waits for the owner.
func (w *window) settle(ctx context.Context, loading time.Duration) error {
	const quiet, chatter = 300 * time.Millisecond, 2500 * time.Millisecond
	began, loaded := time.Now(), time.Now()
	for tick := time.Tick(20 * time.Millisecond); ; {
		var t traffic
		w.with(func() { t = *w.traffic })
		switch {
		case t.waiting > 0:
			began, loaded = time.Now(), time.Now()
		case t.navigating > 0 && time.Since(began) < loading:
			loaded = time.Now()
		case time.Since(loaded) > chatter, t.flying == 0 && min(time.Since(t.stirred), time.Since(loaded)) > quiet:
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick:
		}
	}
}
