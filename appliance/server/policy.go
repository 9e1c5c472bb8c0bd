package server

import "net/http"

func (o Owner) policyRoutes(*http.ServeMux) {}
