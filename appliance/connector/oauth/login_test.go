package oauth

import (
	"strings"
	"testing"

	"golang.org/x/oauth2"
)

func TestAnAbandonedLoginGivesUpTheOneForwardedPort(t *testing.T) {
	order := Order{Client: oauth2.Config{RedirectURL: "http://127.0.0.1/callback"}}
	abandoned, err := Start(order)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("FACTOTUM_CALLBACK_PORT", portOf(abandoned.listener))
	next, err := Start(order)
	if err != nil {
		t.Fatal(err)
	}
	defer next.Cancel()
	if err := abandoned.Wait(t.Context()); err == nil || !strings.Contains(err.Error(), "another took its place") {
		t.Errorf("the first ended with %v", err)
	}
}
