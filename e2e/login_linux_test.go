package e2e

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mxschmitt/playwright-go"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

const sitePassword, siteCookie = `tr0ub4dor & "3"`, "9c1185a5c5e9fc54612808977ee8f548"

// bank shows its customer's cookie and password, as a careless site might.
func bank(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch cookie, _ := r.Cookie("session"); {
	case r.Method == http.MethodPost && r.FormValue("user") == "owner" && r.FormValue("password") == sitePassword:
		http.SetCookie(w, &http.Cookie{Name: "session", Value: siteCookie, HttpOnly: true, Secure: true})
		http.Redirect(w, r, "/?echo="+siteCookie, http.StatusSeeOther)
	case r.URL.Path == "/leave":
		fmt.Fprint(w, `<h1>Closing your account</h1><script>fetch("/close", {method: "POST"})</script>`)
	case cookie != nil && cookie.Value == siteCookie:
		fmt.Fprintf(w, `<title>Account</title><body style="margin:0"><p style="margin:0;height:60px">Session %s</p><h1>Balance: 412</h1>`, siteCookie)
	default:
		fmt.Fprint(w, `<title>Log in</title><form method=post><h1>Example Bank</h1><label>User <input name=user autofocus></label>
			<label>Password <input type=password name=password></label><button>Log in</button></form>`)
	}
}

func TestTheBrowserInTheConsole(t *testing.T) {
	browserTests{"Login": theOwnerLogsIn}.run(t)
}

func theOwnerLogsIn(t *testing.T, browser playwright.Browser) {
	var s *site
	h := newHome(t, func(r scripted.Request) scripted.Reply {
		if _, address, again := strings.Cut(r.Said("user")[0], "Again "); again {
			return pilot(visit(strings.Fields(address)[0]))(r)
		}
		return pilot(
			visit(s.URL), just("browser_hand_over", args{"wish": "Log in to the bank"}), click(`button "Log in"`),
			just("browser_screenshot", args{"save_as": "balance.png"}),
		)(r)
	})
	s = h.secureSite(bank)
	h.reach(s)
	b := openConsole(t, browser, h)
	b.send("Check my balance at " + s.URL)
	b.sees("The task asks: Log in to the bank", s.Listener.Addr().String())
	b.photograph("browser-wanted")
	b.click("Take over")
	b.ok(b.expect.Locator(b.GetByLabel("Keyboard of the screen")).ToBeFocused())
	b.ok(b.Keyboard().Type("owner"))
	b.ok(b.Keyboard().Press("Tab"))
	b.ok(b.Keyboard().Type(sitePassword))
	b.photograph("browser-held")
	b.click("Hand back")

	b.sees("user: owner", "password: [hidden]")
	contains(t, h.results()[1], "handed the browser back", `textbox "Password"`, "[hidden]")
	b.photograph("browser-submit")
	h.allow().ends(api.Waiting)
	contains(t, h.results()[2], "Balance: 412", "Session [hidden]", "?echo=[hidden]")
	h.allow().ends(api.Done)
	picture, err := png.Decode(strings.NewReader(h.read("balance.png")))
	if err != nil || color.GrayModel.Convert(picture.At(600, 30)) != (color.Gray{Y: 0x44}) {
		t.Fatalf("the cookie is not painted over: %v", err)
	}

	h.run("Again " + s.URL).ends(api.Done)
	contains(t, h.results()[0], "Example Bank")
	b.click("Take over")
	b.ok(b.GetByLabel("Keep me logged in to this site").Check())
	b.click("Hand back")
	b.sees("You are watching")
	h.run("Again " + s.URL).ends(api.Done)
	contains(t, h.results()[0], "Balance: 412")
	b.open("settings/logins")
	b.sees(s.Listener.Addr().String())
	b.photograph("site-logins")

	h.killBroker()
	h.run("Again " + s.URL).ends(api.Done)
	contains(t, h.results()[0], "Balance: 412")
	h.run("Again " + s.URL + "/leave").ends(api.Waiting)
	h.asks(api.Send, "POST "+s.URL+"/close")
	if h.deny(); s.count("POST /close") > 0 {
		t.Fatal("a page wrote with the owner's login as it loaded")
	}
	h.do("logins", "forget", s.URL+"/any/page").exits(0)
	h.do("logins", "forget", s.URL).exits(1).says("no login is kept")
	h.run("Again " + s.URL).ends(api.Done)
	contains(t, h.results()[0], "Example Bank")

	h.never("tr0ub4dor", siteCookie)
	_ = filepath.WalkDir(h.dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			if data, _ := os.ReadFile(name); bytes.Contains(data, []byte("tr0ub4dor")) || bytes.Contains(data, []byte(siteCookie)) {
				t.Errorf("%s holds a secret", name)
			}
		}
		return nil
	})
}
