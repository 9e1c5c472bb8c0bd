package server

import (
	"net/http"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/broker"
)

func (o Owner) hostRoutes(mux *http.ServeMux) {
	mux.Handle("GET /api/host-mode", answer(func(*http.Request) (api.HostMode, error) { return o.Broker.HostMode(), nil }))
	mux.Handle("GET /api/host-mode/warning", answer(func(*http.Request) (string, error) { return broker.HostWarning(), nil }))
	mux.Handle("POST /api/host-mode", answer(withBody(func(_ *http.Request, c api.HostConsent) (api.HostMode, error) {
		return o.Broker.SetHostMode(c)
	})))
}
