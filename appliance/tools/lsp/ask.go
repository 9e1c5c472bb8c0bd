package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"
)

// position counts lines from 0, and characters in UTF-16 units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct{ Start position }

type diagnostic struct {
	Range    span
	Severity int
	Message  string
}

// find returns where a symbol first stands as a whole word, on a line counted from 1 or, for 0, on any.
func find(text, symbol string, line int) (position, error) {
	inWord := func(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for i, content := range strings.Split(text, "\n") {
		if line != 0 && line != i+1 {
			continue
		}
		runes, units := []rune(content), 0
		for at := 0; at < len(runes); {
			end := at
			for end < len(runes) && inWord(runes[end]) {
				end++
			}
			if end > at && string(runes[at:end]) == symbol {
				return position{i, units}, nil
			}
			end = max(end, at+1)
			at, units = end, units+len(utf16.Encode(runes[at:end]))
		}
	}
	return position{}, fmt.Errorf("the name %q is not there; give one identifier, as the file spells it", symbol)
}

// place is a line of a file, which is in the workspace if its name is relative.
type place struct {
	name string
	position
}

// locate asks for definitions or references. A server answers with one location or a list.
func (s *session) locate(ctx context.Context, what, name string, at position) ([]place, error) {
	var reply json.RawMessage
	if err := s.call(ctx, "textDocument/"+what, object{
		"textDocument": object{"uri": uriOf(name)}, "position": at, "context": object{"includeDeclaration": true},
	}, &reply); err != nil || len(reply) == 0 {
		return nil, err
	}
	if reply[0] == '{' {
		reply = json.RawMessage("[" + string(reply) + "]")
	}
	var locations []struct {
		URI   string
		Range span
	}
	err := json.Unmarshal(reply, &locations)
	places := make([]place, len(locations))
	for i, l := range locations {
		places[i] = place{nameOf(l.URI), l.Range.Start}
	}
	return places, err
}

func nameOf(uri string) string {
	u, err := url.Parse(uri)
	if err != nil {
		return uri
	}
	return strings.TrimPrefix(path.Clean(u.Path), "/workspace/")
}

// diagnose returns the problems in an open file.
func (s *session) diagnose(ctx context.Context, name string) (found []diagnostic, err error) {
	if s.pulls {
		var report struct{ Items []diagnostic }
		err = s.call(ctx, "textDocument/diagnostic", object{"textDocument": object{"uri": uriOf(name)}}, &report)
		return report.Items, err
	}
	// Nothing says that a server has finished, and some publish an empty list first.
	for settled := (<-chan time.Time)(nil); ; {
		select {
		case p := <-s.published:
			if nameOf(p.URI) != name || p.Version != nil && *p.Version != s.version {
				continue
			}
			if found, settled = p.Diagnostics, time.After(300*time.Millisecond); len(found) == 0 && p.Version == nil {
				settled = time.After(3 * time.Second)
			}
		case <-settled:
			return found, nil
		case <-s.life.Done():
			return nil, context.Cause(s.life)
		case <-ctx.Done():
			return nil, errors.New("the server published no diagnostics in time")
		}
	}
}
