package policy

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/factotum/factotum/appliance/api"
)

// Outgoing is a request of a page, or a message on its WebSocket.
type Outgoing struct {
	Method string
	URL    *url.URL
	Body   []byte
	// Navigates says that the answer would replace a tab's page, and Beacon
	// that the page could not read it.
	Navigates, Beacon bool
	// Reads says that it changes nothing, if the site keeps to its protocol.
	Reads bool
	// From is the site of the page that made it, if the browser says.
	From string
	// Page is the address of that page, as far as the browser says.
	Page string
}

// Passage is what becomes of an Outgoing. If its verdict is Ask, it is made a
// call with this effect, and so gets a verdict like any other.
type Passage struct {
	Verdict api.Verdict
	Effect  api.Effect
	Reason  string
	// Missed says that it is dropped although the agent may have meant it.
	Missed bool
}

// Sort decides what it can of a page's request, and learns what pages do by themselves.
func (w *Window) Sort(o Outgoing) Passage {
	site := Site(o.URL)
	shut := w.Shuts(site)
	switch {
	case !w.Working && !w.Held:
		return drop("no task is using the browser")
	case shut && o.Navigates && w.led() && w.last.over == "":
		return Passage{Verdict: api.Ask, Effect: api.Send}
	case shut:
		return drop("the page holds what was typed or uploaded, and this is another site")
	case w.Held:
		if !w.touched && w.visited[site] { // the page that they hand back goes on as it was
			w.Cover(site)
		}
		return pass("you had taken over the browser")
	case o.Navigates:
		return w.sortNavigation(o, site)
	case o.Reads:
		return pass("a page loads it")
	}
	return w.sortWrite(o, site)
}

// led reports whether the agent is behind what a page does now. After a login or a payment, that can take a while.
func (w *Window) led() bool { return w.Acting || len(w.last.covered) > 0 }

func (w *Window) sortNavigation(o Outgoing, site string) Passage {
	submits := !o.Reads || w.carriesTyped(o.URL)
	switch {
	case slices.Contains(w.last.covered, site), !submits && w.visited[site]:
		return pass("a page leads there")
	case w.last.over != "":
		return drop(w.last.over)
	case submits && (w.led() || w.touched):
		return Passage{Verdict: api.Ask, Effect: api.Send}
	case w.led():
		return Passage{Verdict: api.Ask, Effect: api.Browse}
	}
	return drop("the page set off there by itself")
}

func (w *Window) sortWrite(o Outgoing, site string) Passage {
	const mostShapes = 1000
	shape := w.shape(o)
	own, known := w.own[shape]
	covered := slices.Contains(w.last.covered, site)
	// With a login, opening a page that writes as it loads acts in the owner's name, and so needs an approval.
	signed := w.LoggedIn && w.visited[site]
	unprompted := !w.touched && !known && (!w.operated[o.Page] || !w.visited[site])
	switch {
	case site == w.Home && o.From != "" && o.From != site:
		return drop("a page of another site would write with this site's cookies")
	case unprompted && signed && covered, unprompted && !signed && !covered:
		if len(w.own) < mostShapes {
			w.own[shape] = true
		}
		return pass("the page does this by itself")
	case covered, w.last.typing == site:
		return pass("an approval covers it")
	case own:
		return pass("the page does this by itself")
	case o.Beacon && !w.holdsTyped(o.Body):
		return Passage{Verdict: api.Refuse, Reason: "it only reports on what the agent does", Missed: w.visited[site]}
	case w.last.over != "":
		return drop(w.last.over)
	}
	return Passage{Verdict: api.Ask, Effect: api.Send}
}

func pass(reason string) Passage { return Passage{Verdict: api.Allow, Reason: reason} }

func drop(reason string) Passage { return Passage{Verdict: api.Refuse, Reason: reason} }

// shape is the same for writes that differ only in their numbers, as a
// heartbeat's do; but one in the path names what is written to. For another
// site's, which are mostly statistics, it is the same whatever they hold.
func (w *Window) shape(o Outgoing) [sha256.Size]byte {
	exact, loose := "", fmt.Sprint(o.Method, " ", o.URL.Host, o.URL.Path)
	if w.visited[Site(o.URL)] {
		exact, loose = loose, fmt.Sprintf("?%s %s", o.URL.RawQuery, o.Body)
	}
	return sha256.Sum256([]byte(exact + strings.Join(strings.FieldsFunc(loose+".", unicode.IsDigit), "0")))
}

// holdsTyped reports whether a body has a text that no submit has shown yet. Any body has the shortest.
func (w *Window) holdsTyped(body []byte) bool {
	form, _ := url.QueryUnescape(string(body)) // empty for what is no form
	return slices.ContainsFunc(w.typed, func(text string) bool {
		line, _, _ := strings.Cut(text, "\n")
		return len(line) > 2 && (strings.Contains(string(body), line) || strings.Contains(form, line))
	})
}

// carriesTyped reports whether an address is that of a form submitted by GET.
func (w *Window) carriesTyped(u *url.URL) bool {
	for _, values := range u.Query() {
		if slices.ContainsFunc(values, func(value string) bool { return slices.Contains(w.typed, strings.TrimSpace(value)) }) {
			return true
		}
	}
	return false
}
