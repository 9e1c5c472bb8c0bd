package console

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/access"
	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/server"
)

const phone = "https://laptop.example.ts.net"

// watched is a console with an outside origin, and a broker that notes what reaches it.
type watched struct {
	*Console
	file    access.File
	reached []string
	body    io.Reader // of the broker's answers, if not nil
}

func watch(t *testing.T) *watched {
	c := &watched{file: access.File(filepath.Join(t.TempDir(), "access.json"))}
	c.Console = New(Options{Address: "127.0.0.1:7878", Key: []byte("key"), Access: c.file, Client: api.NewClient(c)})
	if err := c.file.SetOrigin(phone); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *watched) RoundTrip(r *http.Request) (*http.Response, error) {
	c.reached = append(c.reached, r.Method+" "+r.URL.Path)
	if c.body != nil {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(c.body)}, nil
	}
	return &http.Response{StatusCode: http.StatusTeapot, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}

func (c *watched) logInOutside(t *testing.T) (cookie, proof string) {
	invitation, err := c.file.Invite()
	if err != nil {
		t.Fatal(err)
	}
	return redeemed(visit(c.Console, http.MethodGet, invitation.Link))
}

// patterns collects those of a ServeMux, which has no method to list them.
func patterns(v reflect.Value, found map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		patterns(v.Elem(), found)
	case reflect.Slice:
		for i := range v.Len() {
			patterns(v.Index(i), found)
		}
	case reflect.Map:
		for _, value := range v.Seq2() {
			patterns(value, found)
		}
	case reflect.Struct:
		if v.Type().String() == "http.pattern" {
			found[v.FieldByName("str").String()] = true
		}
		for _, field := range v.Fields() {
			patterns(field, found)
		}
	}
}

// everyRoute returns the method and a path of each route of the broker and the console.
func (c *watched) everyRoute(t *testing.T) (routes [][2]string) {
	found := map[string]bool{}
	patterns(reflect.ValueOf(server.Owner{}.Handler()), found)
	if len(found) < 60 || !found["POST /api/tasks/{id}/abort"] {
		t.Fatalf("the broker's routes were not found: %v", found)
	}
	for _, route := range c.router.Routes() {
		if route.Method == strings.ToUpper(route.Method) && route.Method != http.MethodConnect { // but for echo's own markers
			found[route.Method+" "+route.Path] = true
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(found)) {
		method, path, _ := strings.Cut(regexp.MustCompile(`\{.*?\}|:\w+|\*`).ReplaceAllString(pattern, "main.js"), " ")
		if path != "/healthz" && path != "/login" {
			routes = append(routes, [2]string{method, path})
		}
	}
	return routes
}

func TestNoRoutePassesWithoutALoginOrFromElsewhere(t *testing.T) {
	c := watch(t)
	cookie, proof := logIn(c.Console)
	_, otherProof := logIn(c.Console)
	phoneCookie, phoneProof := c.logInOutside(t)
	routes := c.everyRoute(t)
	for _, from := range []struct{ name, base, origin, cookie, proof string }{
		{"local", home, home, cookie, proof}, {"outside", phone, phone, phoneCookie, phoneProof}, {"outside, with Host rewritten", home, phone, phoneCookie, phoneProof},
	} {
		for _, route := range routes {
			method, path := route[0], route[1]
			stopped := func(what string, status int, base string, headers ...string) {
				t.Helper()
				c.reached = nil
				w := visit(c.Console, method, base+path, headers...)
				if expect(t, from.name+": "+method+" "+path+" "+what, w, status); c.reached != nil {
					t.Errorf("%s %s %s reached the broker", method, path, what)
				}
				if h := w.Header(); h.Get("X-Frame-Options") != "DENY" || !strings.Contains(h.Get("Content-Security-Policy"), "frame-ancestors 'none'") {
					t.Errorf("%s %s can be framed", method, path)
				}
			}
			with := func(headers ...string) []string {
				return append(headers, "Cookie", from.cookie, proofHeader, from.proof)
			}
			stopped("with nothing", http.StatusUnauthorized, from.base)
			stopped("without the cookie", http.StatusUnauthorized, from.base, proofHeader, from.proof, "Origin", from.origin)
			stopped("with a local login from outside", http.StatusUnauthorized, from.base, "Cookie", cookie, proofHeader, proof, "Origin", phone)
			if strings.HasPrefix(path, "/api/") {
				stopped("without the proof", http.StatusUnauthorized, from.base, "Cookie", from.cookie, "Origin", from.origin)
				stopped("with another login's proof", http.StatusUnauthorized, from.base, "Cookie", from.cookie, proofHeader, otherProof)
				stopped("as a form with GET", map[bool]int{true: http.StatusUnauthorized, false: http.StatusForbidden}[method == http.MethodGet],
					from.base, "Cookie", from.cookie, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
			}
			for _, host := range []string{"http://rebound.example:7878", phone + ".example", phone + ":8443"} {
				stopped("at "+host, http.StatusForbidden, host, with()...)
			}
			stopped("through another proxy", http.StatusForbidden, from.base, with("X-Forwarded-Host", "other.example")...)
			for _, origin := range []string{"https://site.example", "null", "http://127.0.0.1:3000", "http://laptop.example.ts.net", phone + ":8443"} {
				stopped("as a form on "+origin, http.StatusForbidden, from.base, with("Origin", origin, "Content-Type", "text/plain", "Sec-Fetch-Dest", "document")...)
			}
			stopped("in a frame", http.StatusForbidden, from.base, with("Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe")...)

			// Those refusals mean something only if the right request does pass.
			w := visit(c.Console, method, from.base+path, with("Origin", from.origin, "Sec-Fetch-Site", "same-origin")...)
			if w.Code == http.StatusUnauthorized || w.Code == http.StatusForbidden && (from.name == "local" || method == http.MethodGet) {
				t.Errorf("%s: %s %s is refused to the owner with status %d", from.name, method, path, w.Code)
			}
		}
	}
	expect(t, "health", visit(c.Console, http.MethodGet, home+"/healthz"), http.StatusOK)
	t.Logf("%d routes", len(routes))
}

func TestAnOutsideLoginCannotChangeWhatGovernsFactotum(t *testing.T) {
	c := watch(t)
	cookie, proof := c.logInOutside(t)
	const consent = `{"phrase": "` + api.HostPhrase + `", "for": 1000000000}`
	for request, passes := range map[string]bool{
		"access {}": false, "access/link {}": false, "settings []": false, "hooks {}": false, "trust {}": false, "keys {}": false,
		"provider {}": false, "provider/models {}": false, "folders {}": false, "skills/x/activate {}": false, "login-link {}": false,
		"tasks/../settings []": false, "%73ettings []": false, "host-mode " + consent: false,
		"host-mode {}": true, "access/revoke {}": true, "access/logout {}": true, "grants/x/revoke {}": true, "tasks/x/stop {}": true,
	} {
		path, body, _ := strings.Cut(request, " ")
		// With no Origin and Host rewritten, only the login says where it comes from.
		r := httptest.NewRequest(http.MethodPost, home+"/api/"+path, strings.NewReader(body))
		r.Header, c.reached = http.Header{"Cookie": {cookie}, proofHeader: {proof}}, nil
		if c.ServeHTTP(httptest.NewRecorder(), r); (c.reached != nil) != passes {
			t.Errorf("%s reached %q", request, c.reached)
		}
	}
}

func TestNoLoginCanTakeOrRedirectABackup(t *testing.T) {
	c := watch(t)
	cookie, proof := logIn(c.Console)
	for path, passes := range map[string]bool{"backups/archive": false, "backups/schedule": false, "backups/%61rchive": false, "x/../backups/archive": false, "undo": true} {
		r := httptest.NewRequest(http.MethodPost, home+"/api/"+path, strings.NewReader("{}"))
		r.Header, c.reached = http.Header{"Cookie": {cookie}, proofHeader: {proof}}, nil
		if c.ServeHTTP(httptest.NewRecorder(), r); (c.reached != nil) != passes {
			t.Errorf("%s reached %q", path, c.reached)
		}
	}
}

func TestRevokingAndLoggingOutEndLoginsAndLinksForGood(t *testing.T) {
	c := watch(t)
	local, _ := logIn(c.Console)
	invitation, _ := c.file.Invite()
	first := visit(c.Console, http.MethodGet, invitation.Link)
	if cookie := first.Header().Get("Set-Cookie"); !strings.HasPrefix(cookie, "__Host-") || !strings.Contains(cookie, "HttpOnly; Secure; SameSite=Strict") {
		t.Errorf("the cookie is %q", cookie)
	}
	outside, _ := redeemed(first)
	page := func(what, base, cookie string, status int) {
		t.Helper()
		expect(t, what, visit(c.Console, http.MethodGet, base, "Cookie", cookie), status)
	}
	page("a used link", invitation.Link, "", http.StatusUnauthorized)
	page("a local link, outside", strings.Replace(c.LoginLink(), home, phone, 1), "", http.StatusUnauthorized)
	page("an outside login under the local name", home+"/", strings.TrimPrefix(outside, "__Host-"), http.StatusUnauthorized)
	page("outside", phone+"/", outside, http.StatusOK)

	unused, _ := c.file.Invite()
	_ = c.file.SetOrigin("")
	page("revoked", phone+"/", outside, http.StatusForbidden)
	page("revoked, with Host rewritten", home+"/", outside, http.StatusUnauthorized)
	_ = c.file.SetOrigin(phone)
	page("approved again", phone+"/", outside, http.StatusUnauthorized)
	page("a link from before", unused.Link, "", http.StatusUnauthorized)
	page("local", home+"/", local, http.StatusOK)

	outside, _ = c.logInOutside(t)
	link := c.LoginLink()
	_ = c.file.LogOut()
	page("logged out, outside", phone+"/", outside, http.StatusUnauthorized)
	page("logged out, local", home+"/", local, http.StatusUnauthorized)
	page("a local link from before", link, "", http.StatusUnauthorized)
	page("a new link", c.LoginLink(), "", http.StatusOK)
}

func TestAnOpenStreamSaysNoMoreOnceItsLoginHasEnded(t *testing.T) {
	c := watch(t)
	cookie, proof := c.logInOutside(t)
	events, broker := io.Pipe()
	c.body = events
	web := httptest.NewServer(c)
	defer web.Close()
	defer broker.Close()
	r, _ := http.NewRequest(http.MethodGet, web.URL+"/api/notices/events", nil)
	r.Host, r.Header = "127.0.0.1:7878", http.Header{"Cookie": {cookie}, proofHeader: {proof}}
	go io.WriteString(broker, "before\n") //nolint:errcheck // it is read below
	response, err := web.Client().Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	before, _ := lines.ReadString('\n')
	_ = c.file.SetOrigin("")
	_, _ = io.WriteString(broker, "after\n")
	if after, _ := lines.ReadString('\n'); before != "before\n" || after != "" {
		t.Errorf("got %q, then %q", before, after)
	}
}
