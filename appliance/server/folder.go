package server

import (
	"net/http"

	"github.com/factotum/factotum/appliance/api"
)

func (o Owner) folderRoutes(mux *http.ServeMux) {
	b := o.Broker
	mux.Handle("GET /api/folders", answer(func(*http.Request) ([]api.Folder, error) { return b.Folders(), nil }))
	mux.Handle("POST /api/folders", answer(withBody(func(_ *http.Request, f api.Folder) (api.Folder, error) { return b.AddFolder(f) })))
	mux.Handle("POST /api/folders/remove", answer(func(r *http.Request) (api.Folder, error) { return b.RemoveFolder(r.FormValue("path")) }))
}
