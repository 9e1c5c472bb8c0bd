package proxy

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
	"github.com/factotum/factotum/appliance/tool"
)

const (
	toolName = "proxy_request"
	// These are how much of a body a request for approval shows.
	shownText, shownBinary = 256 << 10, 512
)

// registryHeaders are all that a registry is told. A login of the task's own
// would let whoever owns it read what was asked for.
var registryHeaders = []string{"Accept", "Range", "If-Range", "If-None-Match", "If-Modified-Since"}

// Tool returns the tool through which the proxy's requests pass the broker.
func (p *Proxy) Tool() *tool.Tool {
	return tool.New(tool.Spec[request]{Name: toolName, Reach: tool.Relayed, Describe: p.describe, Perform: p.perform})
}

func (p *Proxy) describe(c *tool.Call, in request) (policy.Action, error) {
	u, err := policy.ParseURL(in.URL)
	if err != nil {
		return policy.Action{}, fmt.Errorf("that is not a web address: %w", err)
	}
	upload, err := p.uploads.open(in.Body)
	if err != nil {
		return policy.Action{}, err
	}
	defer upload.Close()
	if action, ok := describeGit(in, u, upload); ok {
		action.Connected = p.Connections.Covering(u).Connected
		return action, nil
	}
	start, err := io.ReadAll(io.LimitReader(upload, shownText))
	if err != nil {
		return policy.Action{}, err
	}
	if !utf8.Valid(start) {
		if text := bytes.TrimRightFunc(start, func(r rune) bool { return r == utf8.RuneError }); len(start) == shownText && len(text) > 0 && utf8.Valid(text) {
			start = text // the cut fell inside a letter
		} else {
			start = start[:min(len(start), shownBinary)]
		}
	}
	action := policy.Request(in.Method, u, in.header(policy.Action{}), start)
	if rest := upload.Size() - int64(len(start)); rest > 0 {
		action.Preview += fmt.Sprintf("\n\n(and %d more bytes, which are not shown; the SHA-256 of all is %s)", rest, in.Body)
	}
	if action.Effect == api.Browse && slices.Contains(c.Config.Security.PackageRegistries, policy.Host(u)) {
		action = policy.Request(in.Method, u, in.header(policy.Action{Package: true}), nil)
		action.Package = true
	}
	return action, nil
}

// header returns the headers that are sent for an action.
func (in request) header(a policy.Action) http.Header {
	header := http.Header{}
	for name, value := range in.Headers {
		if a.Package && !slices.Contains(registryHeaders, name) || a.Connected && !slices.Contains(gitHeaders, name) {
			continue
		}
		header.Set(name, value)
	}
	return header
}
