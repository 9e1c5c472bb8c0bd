package proxy

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/factotum/factotum/appliance/config"
)

// uploads is the folder in which request bodies wait, out of the task's reach:
// what the owner approves is what is sent. A file's name starts with its hash.
type uploads string

// abandoned is the age at which a body that a crash left behind is removed.
const abandoned = 30 * 24 * time.Hour

// keep stores a request's body until release, and returns its hash, or "" if it is empty.
func (u uploads) keep(r *http.Request, limit config.MiB) (hash string, release func(), err error) {
	if r.ContentLength == 0 {
		return "", func() {}, nil
	}
	tooLarge := fmt.Errorf("the request is larger than %d MiB (Limits.DownloadMiB)", limit)
	if r.ContentLength > limit.Bytes() {
		return "", nil, tooLarge
	}
	if err := os.MkdirAll(string(u), 0o700); err != nil {
		return "", nil, err
	}
	u.sweep()
	f, err := os.CreateTemp(string(u), "partial")
	if err != nil {
		return "", nil, err
	}
	defer os.Remove(f.Name())
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(f, sum), io.LimitReader(r.Body, limit.Bytes()+1))
	if err = errors.Join(err, f.Close()); size > limit.Bytes() {
		err = tooLarge
	}
	if err != nil || size == 0 {
		return "", func() {}, err
	}
	hash = hex.EncodeToString(sum.Sum(nil))
	name := filepath.Join(string(u), hash+"."+rand.Text())
	return hash, func() { _ = os.Remove(name) }, os.Rename(f.Name(), name)
}

func (u uploads) sweep() {
	entries, _ := os.ReadDir(string(u))
	for _, e := range entries {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > abandoned {
			_ = os.Remove(filepath.Join(string(u), e.Name()))
		}
	}
}

// body is an upload that is open.
type body struct {
	*io.SectionReader
	io.Closer
}

func (u uploads) open(hash string) (body, error) {
	if hash == "" {
		return body{io.NewSectionReader(nil, 0, 0), http.NoBody}, nil
	}
	entries, _ := os.ReadDir(string(u))
	for _, e := range entries {
		if e.Name() != hash+filepath.Ext(e.Name()) {
			continue
		}
		info, errInfo := e.Info()
		if f, err := os.Open(filepath.Join(string(u), e.Name())); err == nil && errInfo == nil {
			return body{io.NewSectionReader(f, 0, info.Size()), f}, nil
		}
	}
	return body{}, errors.New("the body of the request went with the program that made it; run that again")
}

// again returns a reader from the start.
func (b body) again() io.Reader { return io.NewSectionReader(b, 0, b.Size()) }
