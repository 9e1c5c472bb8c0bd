package server

import "net/http"

func (o Owner) hostRoutes(*http.ServeMux) {}
