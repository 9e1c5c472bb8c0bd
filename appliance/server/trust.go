package server

import "net/http"

func (o Owner) trustRoutes(*http.ServeMux) {}
