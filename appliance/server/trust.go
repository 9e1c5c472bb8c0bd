package server

import (
	"net/http"

	"github.com/factotum/factotum/appliance/api"
)

func (o Owner) trustRoutes(mux *http.ServeMux) {
	mux.Handle("GET /api/trust", answer(func(*http.Request) (api.Trust, error) { return o.Broker.Trust() }))
	mux.Handle("POST /api/trust", answer(withBody(func(_ *http.Request, hash string) (api.Trust, error) { return o.Broker.GiveTrust(hash) })))
}
