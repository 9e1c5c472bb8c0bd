package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/factotum/factotum/appliance/statefile"
)

// Set writes one top-level key, and leaves the rest of the file, comments
// included, as the owner wrote it.
func (s *Store) Set(key string, value any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, err := ReadFile(s.own.path)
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
	// What was on one line with the brace is not to trail the new member.
	if len(object.Members) > 0 && !bytes.Contains(object.Members[0].Name.BeforeExtra, []byte("\n")) {
		first := &object.Members[0].Name
		first.BeforeExtra = append([]byte("\n  "), bytes.TrimLeft(first.BeforeExtra, " ")...)
	}
	if len(bytes.Trim(object.AfterExtra, " ")) == 0 {
		object.AfterExtra = []byte("\n")
	}
	object.Members = append([]hujson.ObjectMember{{
		Name:  hujson.Value{BeforeExtra: []byte("\n  "), Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: []byte(" "), Value: value},
	}}, object.Members...)
}
