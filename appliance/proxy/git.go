package proxy

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

// gitHeaders are all that a request with the owner's credential may bring.
var gitHeaders = []string{"Accept", "Content-Type", "Content-Encoding", "Git-Protocol"}

const maxNegotiation = 16 << 20

var (
	plainPath = regexp.MustCompile(`^[\w/.~+@ -]+$`)
	fetchLine = regexp.MustCompile(`^(command=(ls-refs|fetch)|(agent|object-format|session-id)=\S+|(want|have|shallow) [0-9a-f]{40,64}( [ -~]*)?|` +
		`(want-ref|ref-prefix|deepen|deepen-since|deepen-not|filter) \S+|done|peel|symrefs|unborn|thin-pack|no-progress|include-tag|ofs-delta|` +
		`deepen-relative|sideband-all|wait-for-done)\n?$`)
)

// describeGit describes a request that is exactly one of git's smart protocol.
// Anything else gets no credential, and is judged by its method.
func describeGit(in request, u *url.URL, upload body) (policy.Action, bool) {
	if !plainPath.MatchString(u.Path) || path.Clean(u.Path) != u.Path || u.RawPath != "" {
		return policy.Action{}, false
	}
	folder, service := path.Split(u.Path)
	if service == "refs" {
		folder = strings.TrimSuffix(folder, "info/")
	}
	repository := policy.Host(u) + strings.TrimSuffix(path.Clean(folder), ".git")
	a := policy.Request(in.Method, u, in.header(policy.Action{}), nil)
	if strings.HasSuffix(u.Path, "/info/refs") && upload.Size() == 0 && a.Effect == api.Browse {
		a.Summary = "Read the repository " + repository
		return a, u.RawQuery == "service=git-upload-pack" || u.RawQuery == "service=git-receive-pack"
	}
	if in.Method != http.MethodPost || u.RawQuery != "" || in.Headers["Content-Type"] != "application/x-"+service+"-request" ||
		policy.Request(http.MethodGet, u, in.header(policy.Action{}), nil).Effect != api.Browse { // a header overrides the method
		return a, false
	}
	content := upload.again()
	if in.Headers["Content-Encoding"] != "" {
		var err error
		if content, err = gzip.NewReader(content); err != nil {
			return a, false
		}
	}
	content = io.LimitReader(content, maxNegotiation)
	// Before a large push, git tries the way with an empty one.
	if service == "git-upload-pack" || service == "git-receive-pack" && upload.Size() == 4 {
		a.Effect, a.Summary = api.Browse, "Read the repository "+repository
		return a, onlyFetches(content)
	}
	a.Repository = repository
	ok := service == "git-receive-pack" && describePush(&a, bufio.NewReader(content), upload.Size())
	return a, ok
}

// onlyFetches reports whether a body holds nothing but the lines of a fetch.
func onlyFetches(content io.Reader) bool {
	data, err := io.ReadAll(content)
	for err == nil && len(data) > 0 && len(data) < maxNegotiation {
		// The library does not know the delimiter of protocol version 2.
		if rest, ok := bytes.CutPrefix(data, []byte("0001")); ok {
			data = rest
		}
		line := pktline.NewScanner(bytes.NewReader(data))
		if !line.Scan() || len(line.Bytes()) > 0 && !fetchLine.Match(line.Bytes()) {
			return false
		}
		data = data[4+len(line.Bytes()):]
	}
	return err == nil && len(data) == 0
}
