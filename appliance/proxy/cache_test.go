package proxy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

func TestTheCacheKeepsOnlyWholePackagesAndStaysWithinItsLimit(t *testing.T) {
	var hits atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		_, _ = io.WriteString(w, strings.Repeat("x", 100)+r.Header.Get("Accept"))
	}))
	defer registry.Close()
	c := &cache{dir: t.TempDir(), limit: 800}
	get := func(path string, most int64) int {
		req, _ := http.NewRequest(http.MethodGet, registry.URL+path, nil)
		req.Header.Set("Accept", "the task's choice")
		resp, err := c.fetch(http.DefaultTransport, req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		data, _ := io.ReadAll(io.LimitReader(resp.Body, most))
		return len(data)
	}
	get("/a.whl", 10)
	if fetched, kept := get("/a.whl", 1000), get("/a.whl", 1000); fetched != 100 || kept != 100 || hits.Load() != 2 {
		t.Fatalf("after a download was cut short, the registry was asked %d times", hits.Load())
	}
	if get("/index", 1000); get("/index", 1000) == 100 || hits.Load() != 4 {
		t.Fatal("an index was kept")
	}
	for _, name := range "bcdefghijklm" {
		get("/"+string(name)+".whl", 1000)
	}
	if kept, _ := os.ReadDir(c.dir); len(kept) != 8 {
		t.Fatalf("%d files are kept", len(kept))
	}
}
