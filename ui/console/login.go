package console

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/factotum/factotum/appliance/api"
)

const (
	linkLife  = 15 * time.Minute
	loginLife = 30 * 24 * time.Hour
	// proofHeader carries the second half of a login. A browser sends its cookie
	// to every port of this host, so any local server that the owner visits gets
	// a copy. The proof stays in the page's storage, which belongs to one port.
	proofHeader = "Factotum-Proof"
)

// logins hands out one-time links, and checks what they were traded for.
type logins struct {
	key    []byte
	cookie string // its name, which differs from that of a console on another port

	mu    sync.Mutex
	links map[string]time.Time // when each expires, by the signature of its token
}

func newLogins(key []byte, address string) *logins {
	if len(key) == 0 { // anyone could sign with that
		key = []byte(rand.Text())
	}
	return &logins{key: key, cookie: "factotum-" + (&url.URL{Host: address}).Port(), links: map[string]time.Time{}}
}

func (l *logins) sign(purpose, text string) string {
	mac := hmac.New(sha256.New, l.key)
	mac.Write([]byte(purpose + " " + text))
	return hex.EncodeToString(mac.Sum(nil))
}

func (l *logins) signed(purpose, text, signature string) bool {
	return hmac.Equal([]byte(signature), []byte(l.sign(purpose, text)))
}

func (l *logins) invite() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.links, func(_ string, expiry time.Time) bool { return time.Now().After(expiry) })
	token := rand.Text()
	l.links[l.sign("link", token)] = time.Now().Add(linkLife)
	return token
}

func (l *logins) spend(token string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	name := l.sign("link", token)
	defer delete(l.links, name)
	return time.Now().Before(l.links[name])
}

// redeem answers with a page rather than a redirect: a redirect would still
// count as coming from the site that held the link, and lose the strict cookie.
func (l *logins) redeem(e echo.Context) error {
	if !l.spend(e.QueryParam("token")) {
		return turnAway(e)
	}
	session := strconv.FormatInt(time.Now().Add(loginLife).Unix(), 10) + "-" + rand.Text()
	e.SetCookie(&http.Cookie{
		Name: l.cookie, Value: session + "." + l.sign("cookie", session), Path: "/",
		MaxAge: int(loginLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteStrictMode,
	})
	return admit(e, l.sign("proof", session))
}

// session returns the login that a request's cookie vouches for, or "". Another
// port can add cookies of the same name, so it tries them all.
func (l *logins) session(r *http.Request) string {
	for _, cookie := range r.CookiesNamed(l.cookie) {
		session, signature, _ := strings.Cut(cookie.Value, ".")
		seconds, _, _ := strings.Cut(session, "-")
		expiry, err := strconv.ParseInt(seconds, 10, 64)
		if err == nil && time.Now().Unix() < expiry && l.signed("cookie", session, signature) {
			return session
		}
	}
	return ""
}

func (l *logins) needCookie(next echo.HandlerFunc) echo.HandlerFunc {
	return func(e echo.Context) error {
		if l.session(e.Request()) == "" {
			return turnAway(e)
		}
		return next(e)
	}
}

func (l *logins) needProof(next echo.HandlerFunc) echo.HandlerFunc {
	return func(e echo.Context) error {
		if r := e.Request(); !l.signed("proof", l.session(r), r.Header.Get(proofHeader)) {
			return &api.Error{Status: http.StatusUnauthorized, Message: "this browser is not logged in"}
		}
		return next(e)
	}
}
