package policy

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"github.com/factotum/factotum/appliance/api"
)

// Site returns the registered domain that a URL belongs to, such as
// example.co.uk. An address or a bare name is a site only with its port.
func Site(u *url.URL) string {
	name := canonical(u.Hostname())
	if _, err := netip.ParseAddr(name); err != nil {
		if domain, err := publicsuffix.EffectiveTLDPlusOne(name); err == nil {
			return domain
		}
	}
	return Host(u)
}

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

// Window is what is known of the pages that share one site's cookies and
// storage. Whatever one of them learns, all may know.
type Window struct {
	// Home is the site that it was opened for.
	Home string
	// Working says that a task has the browser, Acting that one of its calls is
	// operating this window, and Held that the owner has taken it over.
	Working, Acting, Held bool
	// LoggedIn says that it may have a login of the owner's: a kept one, or one from when they had taken over.
	LoggedIn bool

	// visited are the sites that its tabs were let go to.
	visited map[string]bool
	// sealed is nil until the agent has typed or uploaded, and then holds the only sites that can be reached.
	sealed map[string]bool
	// touched says that the agent has operated a page since the last one loaded.
	touched bool
	// operated are the addresses of such pages, which go on writing in other tabs, or as they are left.
	operated map[string]bool
	// own says of the shapes of writes whether pages make them by themselves. Those that the owner denied are false.
	own map[[sha256.Size]byte]bool
	// typed are the texts that no submit has shown to the owner yet.
	typed []string
	last  aftermath
}

// aftermath is what the owner has said of the agent's last action.
type aftermath struct {
	// covered are the sites to which its writes may go.
	covered []string
	// typing is the site to which all but a submit may.
	typing string
	// over says why nothing further may follow from it.
	over string
}

// NewWindow returns the window of a site.
func NewWindow(home string) *Window {
	return &Window{Home: home, visited: map[string]bool{home: true}, operated: map[string]bool{}, own: map[[sha256.Size]byte]bool{}}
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

// Go notes an address that was judged, and is about to be opened.
func (w *Window) Go(u *url.URL) {
	w.last, w.typed = aftermath{}, nil
	w.Admit(Site(u))
	w.unlearn()
}

// unlearn keeps what one page was let do with a login from passing for the next.
func (w *Window) unlearn() {
	if w.LoggedIn {
		maps.DeleteFunc(w.own, func(_ [sha256.Size]byte, own bool) bool { return own })
	}
}

// Touch notes that the agent operates a page. The last approval covers nothing from here on.
func (w *Window) Touch(page string) {
	if w.touched, w.last = true, (aftermath{}); page != "" {
		page, _, _ = strings.Cut(page, "#")
		w.operated[page] = true
	}
}

// Loaded notes that a new page has come.
func (w *Window) Loaded(page string) {
	w.touched, w.last.typing = false, ""
	delete(w.operated, page)
	w.unlearn()
}

// Seal notes that pages of these sites are given private data.
func (w *Window) Seal(sites ...string) {
	if w.sealed == nil {
		w.sealed = map[string]bool{}
	}
	for _, site := range sites {
		w.Admit(site)
	}
}

// Shuts reports whether a site is out of reach since the window was sealed.
func (w *Window) Shuts(site string) bool { return w.sealed != nil && !w.sealed[site] }

// Admit lets pages reach a site, sealed or not.
func (w *Window) Admit(site string) {
	if w.visited[site] = true; w.sealed != nil {
		w.sealed[site] = true
	}
}

// Typed notes a text that a submit is yet to show.
func (w *Window) Typed(text string) {
	if text = strings.TrimSpace(text); text != "" {
		w.typed = append(w.typed, text)
	}
}

// Shown notes that the owner approved the typing itself, which covers all but a submit.
func (w *Window) Shown(site string) { w.last.typing = site }

// Allowed notes that the call for a request passed.
func (w *Window) Allowed(o Outgoing, effect api.Effect) {
	site := Site(o.URL)
	if o.Navigates {
		w.Admit(site)
	}
	if effect != api.Browse {
		w.Cover(site)
		w.typed = nil
	}
}

// Cover notes that the owner approved what the last action sends to a site.
func (w *Window) Cover(site string) {
	if !slices.Contains(w.last.covered, site) {
		w.last.covered = append(w.last.covered, site)
	}
}

// Denied notes that it did not. A page that tries again does not ask again.
func (w *Window) Denied(o Outgoing) {
	w.last.over, w.own[w.shape(o)] = "what led to it was denied", false
}

// Outlived notes that a write was approved after its page had given up on it. The page's next try would repeat it.
func (w *Window) Outlived() { w.last = aftermath{over: "it would repeat what was sent"} }
