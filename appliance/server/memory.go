package server

import "net/http"

func (o Owner) memoryRoutes(*http.ServeMux) {}
