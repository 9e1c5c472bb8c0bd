// Package oauth signs the owner in with an authorisation code and PKCE. The
// code comes to a listener on loopback or, where the browser is on another
// machine, the owner pastes the address that it was sent to.
package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
)

// Patience is how long a login waits for the owner.
const Patience = 15 * time.Minute

// Order says how to sign in.
type Order struct {
	// Client has a RedirectURL on loopback. If that names no port, a free one is taken.
	Client    oauth2.Config
	Transport http.RoundTripper
	// Params go into the address that the owner opens, and Exchange into the request for tokens.
	Params, Exchange []oauth2.AuthCodeOption
	// Issuer, if set, is the only one that the browser may say it comes back from.
	Issuer string
	// Keep stores the tokens.
	Keep func(context.Context, *oauth2.Token) error
}

// Login is one attempt to sign in.
type Login struct {
	// URL is for the owner to open.
	URL string

	order           Order
	state, verifier string
	listener        net.Listener
	once            sync.Once
	done            chan struct{}
	err             error
}

// holders has the logins under way, by their ports.
var holders sync.Map

// Listen takes a port for a browser to come back to, from an unfinished login if need be.
// If none is named it takes any, unless only one is forwarded to this machine.
func Listen(port string) (net.Listener, error) {
	port = cmp.Or(port, os.Getenv("FACTOTUM_CALLBACK_PORT"), "0")
	if holder, held := holders.Load(port); held {
		holder.(*Login).Cancel()
	}
	return net.Listen("tcp", "127.0.0.1:"+port)
}

func portOf(l net.Listener) string { return strconv.Itoa(l.Addr().(*net.TCPAddr).Port) }

// Start listens for the browser's return.
func Start(o Order) (*Login, error) {
	back, err := url.Parse(o.Client.RedirectURL)
	if err != nil {
		return nil, err
	}
	listener, err := Listen(back.Port())
	if err != nil {
		return nil, fmt.Errorf("the browser must come back to %s, which is taken: %w", back.Host, err)
	}
	back.Host = back.Hostname() + ":" + portOf(listener)
	o.Client.RedirectURL = back.String()
	l := &Login{order: o, state: rand.Text(), verifier: oauth2.GenerateVerifier(), listener: listener, done: make(chan struct{})}
	l.URL = o.Client.AuthCodeURL(l.state, append(o.Params, oauth2.S256ChallengeOption(l.verifier))...)
	server := &http.Server{Handler: http.HandlerFunc(l.serve), ReadHeaderTimeout: 10 * time.Second}
	server.SetKeepAlivesEnabled(false)
	go server.Serve(listener) //nolint:errcheck // it ends when the listener is closed
	holders.Store(portOf(listener), l)
	time.AfterFunc(Patience, l.Cancel)
	return l, nil
}

func (l *Login) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if err := l.Paste(r.URL.RequestURI()); err != nil {
		http.Error(w, "Not connected: "+err.Error()+".", http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, "Factotum is connected. You can close this tab.")
}

// ErrStray is the error for an address that does not answer the login, which goes on waiting.
var ErrStray = errors.New("that is not the address that this login led to; copy all of it from the browser's address bar, after you have agreed")

// Paste ends the login with the address that the browser was sent to.
func (l *Login) Paste(address string) error {
	_, query, _ := strings.Cut(strings.Trim(address, " \t\r\n\"'<>"), "?")
	query, _, _ = strings.Cut(query, "#")
	answer, _ := url.ParseQuery(query) // what cannot be read has no state
	if subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(l.state)) == 0 || !answer.Has("code") && !answer.Has("error") {
		return ErrStray
	}
	return l.end(func() error {
		if answer.Has("error") {
			return &Refusal{http.StatusForbidden, code(answer.Get("error"))}
		}
		if l.order.Issuer != "" && answer.Has("iss") && answer.Get("iss") != l.order.Issuer {
			return errors.New("you signed in somewhere other than where the code would go, so it was not passed on")
		}
		ctx := through(context.Background(), l.order.Transport)
		token, err := explain(l.order.Client.Exchange(ctx, answer.Get("code"), append(l.order.Exchange, oauth2.VerifierOption(l.verifier))...))
		if err != nil {
			return err
		}
		return l.order.Keep(ctx, token)
	})
}

// Cancel ends the login, if nothing else has.
func (l *Login) Cancel() {
	_ = l.end(func() error { return errors.New("the login was left unfinished, or another took its place") }) // Wait tells
}

func (l *Login) end(outcome func() error) error {
	l.once.Do(func() {
		holders.Delete(portOf(l.listener))
		l.listener.Close()
		l.err = outcome()
		close(l.done)
	})
	return l.err
}

// Wait returns once the login has ended, with nil if the tokens are kept.
func (l *Login) Wait(ctx context.Context) error {
	select {
	case <-l.done:
		return l.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
