package policy

import (
	"fmt"
	"net/url"
	"testing"

	"pgregory.net/rapid"

	"github.com/factotum/factotum/appliance/api"
)

func mustURL(address string) *url.URL {
	u, err := ParseURL(address)
	if err != nil {
		panic(err)
	}
	return u
}

func TestASiteIsARegisteredDomain(t *testing.T) {
	for address, want := range map[string]string{
		"https://a.b.Example.co.uk./x": "example.co.uk", "https://one.github.io": "one.github.io", "https://example.com:8443": "example.com",
		"http://127.0.0.1:81": "127.0.0.1:81", "http://localhost:82": "localhost:82", "http://[::1]:83": "[::1]:83",
	} {
		if got := Site(mustURL(address)); got != want {
			t.Errorf("%s is of the site %s, want %s", address, got, want)
		}
	}
}

func TestNothingThatAPageOrTheAgentDoesLetsASealedWindowReachAnotherSite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, sealed := NewWindow("shop.example"), false
		w.Working = true
		t.Repeat(map[string]func(*rapid.T){
			"touch": func(*rapid.T) { w.Touch("") },
			"load":  func(*rapid.T) { w.Loaded("") },
			"open":  func(*rapid.T) { w.Go(mustURL("https://shop.example/")) },
			"act":   func(*rapid.T) { w.Acting = !w.Acting },
			"hold":  func(*rapid.T) { w.Held = !w.Held },
			"type": func(*rapid.T) {
				sealed = true
				w.Seal("shop.example")
				w.Shown("shop.example")
			},
			"request": func(t *rapid.T) {
				host := rapid.SampledFrom([]string{"shop.example", "api.shop.example", "thief.example"}).Draw(t, "host")
				o := Outgoing{URL: mustURL("https://" + host), Navigates: rapid.Bool().Draw(t, "navigates"), Reads: rapid.Bool().Draw(t, "reads")}
				p := w.Sort(o)
				if sealed && host == "thief.example" && (p.Verdict == api.Allow || p.Effect == api.Browse) {
					t.Fatalf("%+v", p)
				}
				if p.Verdict == api.Ask && (!sealed || host != "thief.example") {
					w.Allowed(o, p.Effect)
				}
			},
		})
	})
}

func TestAWindowTellsTheAgentsWritesFromThePagesOwn(t *testing.T) {
	w := NewWindow("shop.example")
	w.Working = true
	post := func(address, body string, want api.Verdict) Outgoing {
		t.Helper()
		o := Outgoing{Method: "POST", URL: mustURL(address), Body: []byte(body)}
		if p := w.Sort(o); p.Verdict != want {
			t.Fatalf("%s %s: %+v, want %s", address, body, p, want)
		}
		return o
	}
	post("https://shop.example/rpc", `{"op":"poll","n":9}`, api.Allow)
	post("https://stats.example/hit", "load", api.Allow)
	post("https://shop.example/orders/1/confirm", "", api.Allow)
	w.Touch("")
	post("https://shop.example/orders/7/confirm", "", api.Ask)
	post("https://shop.example/rpc", `{"op":"poll","n":10}`, api.Allow)
	post("https://stats.example/hit", "click", api.Allow)
	w.Allowed(post("https://shop.example/rpc", `{"op":"save","n":11}`, api.Ask), api.Send)
	post("https://api.shop.example/more", "", api.Allow)
	post("https://other.example/more", "", api.Ask)
	w.Touch("")
	w.Denied(post("https://shop.example/rpc", `{"op":"drop","n":12}`, api.Ask))
	post("https://shop.example/rpc", `{"op":"drop","n":12}`, api.Refuse)
	w.Go(mustURL("https://shop.example/"))
	w.Loaded("")
	post("https://shop.example/rpc", `{"op":"drop","n":12}`, api.Ask) // from a queue that outlived the page
	if p := w.Sort(Outgoing{URL: mustURL("https://shop.example/pay"), From: "thief.example"}); p.Verdict != api.Refuse {
		t.Fatalf("a forged request: %+v", p)
	}
	w.Working = false
	post("https://shop.example/rpc", `{"op":"poll","n":13}`, api.Refuse)
}

func TestWithALoginEachPageAsksOnceForWhatItWritesAsItLoads(t *testing.T) {
	w := NewWindow("shop.example")
	w.Working, w.LoggedIn = true, true
	post := func(address string, want api.Verdict) Outgoing {
		t.Helper()
		o := Outgoing{Method: "POST", URL: mustURL(address)}
		if p := w.Sort(o); p.Verdict != want {
			t.Fatalf("%s: %+v, want %s", address, p, want)
		}
		return o
	}
	post("https://stats.example/hit", api.Allow)
	w.Allowed(post("https://shop.example/cancel?order=1", api.Ask), api.Send)
	post("https://shop.example/beat?n=1", api.Allow)
	post("https://shop.example/cancel?order=1", api.Allow)
	w.Touch("")
	post("https://shop.example/beat?n=2", api.Allow)
	w.Loaded("")
	post("https://shop.example/cancel?order=2", api.Ask)
}

func TestWhatFollowsFromAnActionIsNeitherFreeNorLost(t *testing.T) {
	w := NewWindow("shop.example")
	w.Working = true
	sorts := func(o Outgoing, want api.Verdict) Passage {
		t.Helper()
		p := w.Sort(o)
		if p.Verdict != want {
			t.Fatalf("%s %s: %+v, want %s", o.URL, o.Body, p, want)
		}
		return p
	}
	save := mustURL("https://shop.example/save")
	w.Touch("https://shop.example/cart#top")
	w.Loaded("https://shop.example/help")
	sorts(Outgoing{URL: save, Page: "https://shop.example/cart"}, api.Ask) // as it is left
	sorts(Outgoing{URL: mustURL("https://shop.example/seen"), Page: "https://shop.example/help"}, api.Allow)

	w.Touch("")
	w.Seal("shop.example")
	w.Typed("Ann Lee")
	if !sorts(Outgoing{URL: save, Beacon: true}, api.Refuse).Missed {
		t.Error("the model is not told of a beacon to the site itself")
	}
	form, bank := Outgoing{URL: save, Beacon: true, Body: []byte("name=Ann+Lee")}, Outgoing{URL: mustURL("https://bank.example/"), Navigates: true}
	sorts(bank, api.Refuse)
	w.Allowed(form, sorts(form, api.Ask).Effect)
	sorts(bank, api.Ask) // however long the page takes to go on
}

func TestClicksUseUpTheFreeLinksUnlessTheOwnerNamedTheSite(t *testing.T) {
	f := Facts{Followed: map[string]bool{}, OwnerHosts: map[string]bool{"named.example": true}}
	click := func(host string, n int) Decision {
		return Decide(Action{Effect: api.Browse, URL: mustURL("https://" + host + "/"), Choice: fmt.Sprint(n)}, f, Rules{})
	}
	for n := range FreeLinks {
		d := click("keyboard.example", n)
		if f.Followed[d.Link] = true; d.Verdict != api.Allow {
			t.Fatalf("click %d: %+v", n, d)
		}
	}
	if click("keyboard.example", FreeLinks).Verdict != api.Ask || click("named.example", FreeLinks).Verdict != api.Allow {
		t.Fatal("the clicks were not counted")
	}
}
