package server

import (
	"net/http"

	"github.com/factotum/factotum/appliance/api"
)

func (o Owner) policyRoutes(mux *http.ServeMux) {
	mux.Handle("POST /api/policy/check", answer(withBody(func(_ *http.Request, script string) (api.CommandCheck, error) {
		return o.Broker.CheckCommand(script)
	})))
}
