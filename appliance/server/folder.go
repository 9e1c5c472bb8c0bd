package server

import "net/http"

func (o Owner) folderRoutes(*http.ServeMux) {}
