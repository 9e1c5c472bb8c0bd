package proxy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// archives are the endings of files that registries never change.
var archives = []string{".whl", ".tgz", ".gz", ".zip", ".crate", ".gem", ".jar"}

// cache keeps packages for all tasks. No task can poison it: it holds only
// whole responses to the broker's own bare requests, by their address.
type cache struct {
	dir   string
	limit int64

	trimming sync.Mutex
}

func (c *cache) fetch(transport http.RoundTripper, req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet || req.URL.RawQuery != "" || req.Header.Get("Range") != "" || !slices.Contains(archives, path.Ext(req.URL.Path)) {
		return transport.RoundTrip(req)
	}
	name := filepath.Join(c.dir, fmt.Sprintf("%x", sha256.Sum256([]byte(req.URL.String()))))
	if f, err := os.Open(name); err == nil {
		size, err := f.Seek(0, io.SeekEnd)
		_ = os.Chtimes(name, time.Time{}, time.Now())
		return &http.Response{
			Status: "200 OK", StatusCode: http.StatusOK, Request: req, ContentLength: size, Body: body{io.NewSectionReader(f, 0, size), f},
			Header: http.Header{"Content-Type": {"application/octet-stream"}},
		}, err
	}
	req.Header = http.Header{"User-Agent": req.Header["User-Agent"], "Accept-Encoding": {"identity"}}
	resp, err := transport.RoundTrip(req)
	if err != nil || resp.StatusCode != http.StatusOK || resp.ContentLength <= 0 || resp.ContentLength > c.limit/8 {
		return resp, err
	}
	_ = os.MkdirAll(c.dir, 0o700)
	if f, err := os.CreateTemp(c.dir, "partial"); err == nil { // a download works without the cache
		resp.Body = &keeper{ReadCloser: resp.Body, cache: c, file: f, name: name, left: resp.ContentLength}
	}
	return resp, nil
}

// keeper copies a body into the cache as it is read.
type keeper struct {
	io.ReadCloser
	cache *cache
	file  *os.File
	name  string
	left  int64
}

func (k *keeper) Read(p []byte) (int, error) {
	n, err := k.ReadCloser.Read(p)
	written, _ := k.file.Write(p[:n])
	k.left -= int64(written)
	return n, err
}

func (k *keeper) Close() error {
	if k.left == 0 && errors.Join(k.file.Sync(), os.Rename(k.file.Name(), k.name)) == nil {
		k.cache.trim()
	}
	_, _ = k.file.Close(), os.Remove(k.file.Name())
	return k.ReadCloser.Close()
}

// trim removes what was used longest ago, until the rest fits.
func (c *cache) trim() {
	if !c.trimming.TryLock() {
		return
	}
	defer c.trimming.Unlock()
	var files []fs.FileInfo
	entries, _ := os.ReadDir(c.dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, f := range files {
		if total += f.Size(); total > c.limit {
			_ = os.Remove(filepath.Join(c.dir, f.Name()))
		}
	}
}
