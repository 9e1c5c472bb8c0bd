package server

import (
	"net/http"

	"github.com/factotum/factotum/appliance/api"
)

func (o Owner) homeRoutes(mux *http.ServeMux) {
	mux.Handle("POST /api/reset", answer(func(*http.Request) (api.Reset, error) { return o.Broker.Reset() }))
	mux.Handle("POST /api/import/craftbot", answer(withBody(func(_ *http.Request, dir string) (api.Import, error) {
		return o.Broker.ImportCraftBot(dir)
	})))
}
