package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tailscale/hujson"

	"github.com/factotum/factotum/appliance/statefile"
)

const maxSize = 1 << 20

// Store follows config.json as the owner edits it.
type Store struct {
	home Home

	mu      sync.Mutex
	seen    fs.FileInfo // the file as last read, once it is too old to change unseen
	text    []byte      // of current
	current *Config
	problem error
	checked time.Time
}

// Open starts from the last settings that were valid.
func Open(home Home) *Store {
	s := &Store{home: home, current: &Config{Settings: Defaults(), Rules: home.rules(Defaults())}}
	if text, err := statefile.Read(s.lastGood(), maxSize); err == nil {
		s.problem = s.adopt(text)
	}
	return s
}

func (s *Store) lastGood() string { return s.home.State("config.last-good.json") }

// Current returns the settings in force. If config.json cannot be used, they
// are the last good ones, and the error says what is wrong.
func (s *Store) Current() (*Config, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	info, err := os.Lstat(s.home.ConfigFile())
	s.checked = time.Now()
	if errors.Is(err, fs.ErrNotExist) && s.text == nil && s.problem == nil {
		return s.current, nil
	}
	if err != nil || !unchanged(s.seen, info) {
		s.problem, s.seen = s.reload(), nil
		// A file's time is coarse, so a second edit could share the first's.
		if err == nil && time.Since(info.ModTime()) > 50*time.Millisecond {
			s.seen = info
		}
	}
	return s.current, s.problem
}

// Recent is Current for a caller that asks about each file of a tree. It may
// miss an edit made in the last moment, and since the last call of Current.
func (s *Store) Recent() *Config {
	s.mu.Lock()
	current, fresh := s.current, time.Since(s.checked) < 100*time.Millisecond
	s.mu.Unlock()
	if !fresh {
		current, _ = s.Current()
	}
	return current
}

func unchanged(a, b fs.FileInfo) bool {
	return a != nil && os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}

func (s *Store) read() ([]byte, error) {
	text, err := statefile.Read(s.home.ConfigFile(), maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

func (s *Store) reload() error {
	text, err := s.read()
	if err != nil || bytes.Equal(text, s.text) {
		return err
	}
	if err := s.adopt(text); err != nil {
		return err
	}
	return statefile.Write(s.lastGood(), text)
}

func (s *Store) adopt(text []byte) error {
	settings, unused, err := parse(text)
	if err != nil {
		return fmt.Errorf("%s: %w", s.home.ConfigFile(), err)
	}
	s.text, s.current = text, &Config{Settings: settings, Rules: s.home.rules(settings), Unused: unused}
	return nil
}

// Set writes one top-level key, and leaves the rest of the file, comments
// included, as the owner wrote it.
func (s *Store) Set(key string, value any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, err := s.read()
	if err != nil {
		return err
	}
	doc, err := parseDocument(text)
	if err != nil {
		return fmt.Errorf("%s: %w", s.home.ConfigFile(), err)
	}
	encoded, err := json.MarshalIndent(value, "  ", "  ")
	if err != nil {
		return err
	}
	node, err := hujson.Parse(encoded)
	if err != nil {
		return err
	}
	setMember(doc.root.Value.(*hujson.Object), key, node.Value)
	return statefile.Write(s.home.ConfigFile(), doc.root.Pack())
}

func setMember(object *hujson.Object, key string, value hujson.ValueTrimmed) {
	for i, member := range object.Members {
		if strings.EqualFold(member.Name.Value.(hujson.Literal).String(), key) {
			object.Members[i].Value.Value = value
			return
		}
	}
	if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
		object.AfterExtra = []byte("\n")
	}
	object.Members = append([]hujson.ObjectMember{{
		Name:  hujson.Value{BeforeExtra: []byte("\n  "), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: value},
	}}, object.Members...)
}
