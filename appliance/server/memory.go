package server

import (
	"net/http"

	"github.com/factotum/factotum/appliance/api"
)

func (o Owner) memoryRoutes(mux *http.ServeMux) {
	mux.Handle("POST /api/memory/search", answer(withBody(func(r *http.Request, q api.MemoryQuery) (api.Memories, error) {
		found, err := o.Memory.Search(r.Context(), q.Text, q.Most)
		for i := range found {
			found[i].Text = o.Broker.WithoutKeys(found[i].Text) // a file that was edited or imported may hold some
		}
		return api.Memories{Found: found, Problems: o.Memory.Problems()}, err
	})))
}
