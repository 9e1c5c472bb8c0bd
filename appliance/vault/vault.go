// Package vault keeps keys encrypted at rest, and takes them out of text.
package vault

import (
	"bytes"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"filippo.io/age"

	"github.com/factotum/factotum/appliance/statefile"
)

const maxSize = 4 << 20

// Vault is a set of named keys in one age-encrypted file.
type Vault struct {
	file     string
	identity *age.X25519Identity
	source   Source
	needles  atomic.Pointer[needles]

	mu       sync.Mutex
	contents contents
}

type contents struct {
	Keys map[string]string `json:"keys"`
	// Retired keys were replaced here, but may well still work.
	Retired []string `json:"retired,omitempty"`
	// Notes say what keys are for. They are no secret, but are sealed so that
	// no edit can send a key elsewhere.
	Notes map[string]string `json:"notes,omitempty"`
}

// Open opens the vault in dir, or creates it.
func Open(dir string) (*Vault, error) {
	credentials := os.Getenv("CREDENTIALS_DIRECTORY")
	v, err := openWith(dir, credentials)
	// A restored vault brings its own key, whatever credential the service has.
	if _, foreign := errors.AsType[*age.NoIdentityMatchError](err); foreign && credentials != "" {
		if v, errOwn := openWith(dir, ""); errOwn == nil {
			return v, nil
		}
	}
	return v, err
}

func openWith(dir, credentials string) (*Vault, error) {
	v := &Vault{file: filepath.Join(dir, "vault.age"), contents: contents{Keys: map[string]string{}}}
	sealed, err := statefile.Read(v.file, maxSize)
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return nil, err
	}
	if v.identity, v.source, err = findIdentity(dir, credentials, fresh); err != nil {
		return nil, err
	}
	if fresh {
		return v, v.store(v.contents)
	}
	plain, err := age.Decrypt(bytes.NewReader(sealed), v.identity)
	if err == nil {
		err = json.NewDecoder(plain).Decode(&v.contents)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be opened with the key from %s: %w", v.file, v.source, err)
	}
	v.watchFor(v.contents)
	return v, nil
}

// Source says where the vault's own key is kept.
func (v *Vault) Source() Source { return v.source }

// Derive returns a secret for another purpose that lasts as long as the vault.
func (v *Vault) Derive(purpose string) []byte {
	key, err := hkdf.Key(sha256.New, []byte(v.identity.String()), nil, purpose, 32)
	if err != nil {
		panic(err) // only a length beyond 255 hashes fails
	}
	return key
}

// Get returns a key, or "" if there is none by that name.
func (v *Vault) Get(name string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.contents.Keys[name]
}

// Names returns the names that start with a prefix, sorted.
func (v *Vault) Names(prefix string) []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.contents.Keys)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

// Set stores a key. An empty one removes the name.
func (v *Vault) Set(name, key string) error { return v.Update(map[string]string{name: key}, nil) }

// Note returns a note, or "" if there is none by that name.
func (v *Vault) Note(name string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.contents.Notes[name]
}

// Update stores keys and notes, all or none. An empty one removes its name.
func (v *Vault) Update(keys, notes map[string]string) error {
	const maxRetired = 16
	v.mu.Lock()
	defer v.mu.Unlock()
	next := contents{Keys: with(v.contents.Keys, keys), Notes: with(v.contents.Notes, notes), Retired: slices.Clone(v.contents.Retired)}
	for name, key := range keys {
		if old := v.contents.Keys[name]; old != "" && old != key {
			next.Retired = append(next.Retired[max(0, len(next.Retired)+1-maxRetired):], old)
		}
	}
	return v.store(next)
}

func with(old, changes map[string]string) map[string]string {
	next := map[string]string{}
	maps.Copy(next, old)
	maps.Copy(next, changes)
	maps.DeleteFunc(next, func(_, value string) bool { return value == "" })
	return next
}

func (v *Vault) store(next contents) error {
	var sealed bytes.Buffer
	w, err := age.Encrypt(&sealed, v.identity.Recipient())
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(w).Encode(next), w.Close()); err != nil {
		return err
	}
	if err := statefile.Write(v.file, sealed.Bytes()); err != nil {
		return err
	}
	v.contents = next
	v.watchFor(next)
	return nil
}

func (v *Vault) watchFor(c contents) {
	keys := slices.AppendSeq(slices.Clone(c.Retired), maps.Values(c.Keys))
	v.needles.Store(newNeedles(spellings(keys)))
}

// Tidy returns a key without what is often copied along with it.
func Tidy(key string) (string, error) {
	key = strings.TrimPrefix(strings.Trim(key, " \t\r\n\"'\uFEFF"), "Bearer ")
	if len(key) > 8<<10 || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("that does not look like a key: it has spaces, line breaks or special characters")
	}
	return key, nil
}
