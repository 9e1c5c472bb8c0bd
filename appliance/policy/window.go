package policy

import (
	"crypto/sha256"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
)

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
