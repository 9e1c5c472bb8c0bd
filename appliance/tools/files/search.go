package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
	"github.com/factotum/factotum/appliance/workspace"
	"github.com/factotum/factotum/appliance/workspace/text"
)

const (
	mostMatches        = 200
	mostMatchesForCode = 10_000
	// excerptBytes is how much of a long line is shown on each side of a match.
	excerptBytes = 120
)

type searching struct {
	Query string `json:"query"`
	Path  string `json:"path,omitempty" jsonschema:"a folder or file; by default the workspace"`
	Regex bool   `json:"regex,omitempty" jsonschema:"take the query as a regular expression (RE2)"`
}

// match is a line that holds the query or, with no line, a name that does.
type match struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func (m match) String() string {
	if m.Line == 0 {
		return m.Path
	}
	return fmt.Sprintf("%s:%d: %s", m.Path, m.Line, m.Text)
}

func searchTool() *tool.Tool {
	return tool.New(tool.Spec[searching]{
		Name: "search_files", Reach: tool.Core,
		Description: "Find text in file names and in text files, in any letter case. Code gets [{path, line, text}].",
		Describe: func(c *tool.Call, in searching) (policy.Action, error) {
			return Describe(c, api.Read, fmt.Sprintf("Search for %q in", in.Query), in.Path)
		},
		Perform: search,
	})
}

func search(ctx context.Context, c *tool.Call, in searching) (tool.Result, error) {
	s, err := newSearcher(c, in)
	if err != nil {
		return tool.Result{}, err
	}
	missed, err := walk(ctx, c, true, s.visit)
	if err != nil {
		return tool.Result{}, err
	}
	if len(s.binary) > 0 {
		missed = append(missed, fmt.Sprintf("what is not text (%d in all), such as %s", len(s.binary), s.binary[0]))
	}
	if missed = append(missed, s.missed...); s.full() {
		if c.FromCode {
			return tool.Result{}, fmt.Errorf("there are more than %d matches; narrow the query or the path", s.most)
		}
		s.matches, missed = s.matches[:s.most], append(missed, fmt.Sprintf("the matches after the first %d", s.most))
	}
	var shown strings.Builder
	for _, m := range s.matches {
		fmt.Fprintln(&shown, m)
	}
	return found(shown.String(), "Nothing matches.", missed, s.matches, source(c, "files in "+spell(c.Action.Place))), nil
}

type searcher struct {
	call    *tool.Call
	pattern *regexp.Regexp
	// literal is the query in lower case, unless it is a regular expression.
	literal string
	most    int
	matches []match
	missed  []string
	binary  []string
}

func newSearcher(c *tool.Call, in searching) (s *searcher, err error) {
	if in.Query == "" {
		return nil, errors.New("the query is empty")
	}
	s = &searcher{call: c, most: mostMatches, matches: []match{}}
	if c.FromCode {
		s.most = mostMatchesForCode
	}
	if !in.Regex {
		s.literal, in.Query = strings.ToLower(in.Query), regexp.QuoteMeta(in.Query)
	}
	s.pattern, err = regexp.Compile("(?i)" + in.Query)
	return s, err
}

func (s *searcher) full() bool { return len(s.matches) > s.most }

func (s *searcher) visit(n workspace.Node, e fs.DirEntry) bool {
	if s.pattern.MatchString(e.Name()) {
		s.matches = append(s.matches, match{Path: n.Name()})
	}
	if !e.Type().IsRegular() {
		return !s.full()
	}
	content, _, err := load(s.call, n.Name(), n.Peek)
	if err == nil {
		err = fits(n.Name(), content, s.pattern.String())
	}
	if errors.Is(err, errBinary) {
		s.binary = append(s.binary, n.Name())
	} else if err != nil {
		s.missed = append(s.missed, err.Error())
	}
	// Most files hold no match, and this finds that out far sooner than the pattern.
	if err == nil && strings.Contains(strings.ToLower(content), s.literal) {
		s.scan(n.Name(), string(s.call.Scrub([]byte(text.WithLineFeeds(content))))) // an excerpt could cut a key in two
	}
	return !s.full()
}

func (s *searcher) scan(name, content string) {
	number := 0
	for line := range strings.Lines(content) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if at := s.pattern.FindStringIndex(line); at != nil {
			excerpt := line[max(0, at[0]-excerptBytes):min(len(line), min(at[1], at[0]+excerptBytes)+excerptBytes)]
			s.matches = append(s.matches, match{name, number, strings.ToValidUTF8(excerpt, "")})
		}
		if s.full() {
			return
		}
	}
}
