package server

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/screen"
)

func (o Owner) screenRoutes(mux *http.ServeMux) {
	type request = *http.Request
	mux.Handle("GET /api/screens", answer(func(request) ([]api.Screen, error) {
		list, _ := o.Screens.List()
		return list, nil
	}))
	mux.HandleFunc("GET /api/screens/events", o.followScreens)
	mux.Handle("GET /api/screens/{id}/frame", answer(func(r request) (api.Frame, error) {
		shown, err := o.Screens.Find(r.PathValue("id"))
		if err != nil {
			return api.Frame{}, err
		}
		return shown.Look(r.Context())
	}))
	mux.Handle("POST /api/screens/{id}/take-over", answer(func(r request) (api.Screen, error) {
		return o.aboutScreen(r, "Take over the %s", (*screen.Showing).TakeOver)
	}))
	mux.Handle("POST /api/screens/{id}/hand-back", answer(withBody(func(r request, h api.HandBack) (api.Screen, error) {
		summary := "Hand back the %s"
		if h.Keep {
			summary += ", and keep its login"
		}
		return o.aboutScreen(r, summary, func(s *screen.Showing) error { return s.HandBack(r.Context(), h.Keep) })
	})))
	mux.Handle("POST /api/screens/{id}/end", answer(func(r request) (api.Screen, error) {
		shown, err := o.Screens.Find(r.PathValue("id"))
		if err != nil {
			return api.Screen{}, err
		}
		return shown.Describe(), shown.End() // which waits for no disk, and is recorded as it ends
	}))
	mux.Handle("POST /api/screens/{id}/input", answer(withBody(func(r request, inputs []api.Input) (none, error) {
		shown, err := o.Screens.Find(r.PathValue("id"))
		if err != nil {
			return none{}, err
		}
		return none{}, shown.Input(r.Context(), inputs)
	})))

	mux.Handle("GET /api/host-desktop", answer(func(request) (api.HostDesktop, error) { return o.Broker.HostDesktop(), nil }))
	mux.Handle("GET /api/host-desktop/warning", answer(func(request) (string, error) { return broker.DesktopWarning, nil }))
	mux.Handle("POST /api/host-desktop", answer(withBody(func(_ request, c api.DesktopConsent) (api.HostDesktop, error) {
		if c == (api.DesktopConsent{}) {
			defer o.Screens.EndOnHost()
		}
		return o.Broker.SetHostDesktop(c)
	})))
}

// aboutScreen audits what the owner does. Its summary has a place for the screen's kind.
func (o Owner) aboutScreen(r *http.Request, summary string, do func(*screen.Showing) error) (api.Screen, error) {
	shown, err := o.Screens.Find(r.PathValue("id"))
	if err != nil {
		return api.Screen{}, err
	}
	before := shown.Describe()
	err = o.Broker.ForOwner(api.AuditEntry{Task: before.Task, Tool: "screen"}, func() (string, error) {
		return fmt.Sprintf(summary, before.Kind), do(shown)
	})
	return shown.Describe(), err
}

func (o Owner) followScreens(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	lines := json.NewEncoder(w)
	for event := range o.Screens.Follow(r.Context(), r.FormValue("watch")) {
		if lines.Encode(event) != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}
