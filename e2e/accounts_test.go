package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/examples/scripted"
)

// accountKey is the token of each account in these tests.
const accountKey = "planted-account-5b1e8d7c90a34f26e7d1"

func (h *home) connect(service, url string, flags ...string) outcome {
	h.t.Helper()
	return h.feed(accountKey+"\n", slices.Concat([]string{"connect", service, "--base-url", url, "--token-stdin"}, flags)...).exits(0)
}

func answerJSON(w http.ResponseWriter, value any) { _ = json.NewEncoder(w).Encode(value) }

// count returns how many requests to a site start with a text.
func (s *site) count(prefix string) int {
	return len(slices.DeleteFunc(s.seen(), func(hit string) bool { return !strings.HasPrefix(hit, prefix) }))
}

// approving runs Python, and returns what it printed. It must ask for just these
// destinations, in order. In them, * stands for an id that the service makes up.
func (h *home) approving(destinations []string, code string) (printed string) {
	h.t.Helper()
	o := h.python(code)
	for _, want := range destinations {
		printed += o.exits(3).stdout
		r := h.request()
		if fits, _ := path.Match(want, cmp.Or(r.Destination, r.Summary)); !fits {
			h.t.Fatalf("the request is not for %s: %+v", want, r)
		}
		o = h.do("approvals", "allow", r.ID)
	}
	if waiting := h.pending(); len(waiting) > 0 {
		h.t.Fatalf("it also asks for %+v", waiting)
	}
	return printed + o.stdout + o.stderr
}

// attempt is Python that prints what a call returns, or why it fails.
const attempt = `
def attempt(tool, **args):
    try:
        print(getattr(tools, tool)(**args))
    except Exception as e:
        print("failed:", e)
`

func TestListsArePagedToTheEndAndFailuresAreToldInWords(t *testing.T) {
	t.Parallel()
	var limited, flaky atomic.Bool
	slack := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		from, _ := strconv.Atoi(r.FormValue("cursor"))
		size, _ := strconv.Atoi(r.FormValue("limit"))
		total, _ := strconv.Atoi(r.FormValue("channel"))
		switch channel := r.FormValue("channel"); {
		case from == 200 && !limited.Swap(true):
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case channel == "busy":
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		case channel == "down", channel == "flaky" && !flaky.Swap(true):
			http.Error(w, "upstream is away", http.StatusBadGateway)
		case channel == "private":
			answerJSON(w, args{"ok": false, "error": "missing_scope", "needed": "groups:history"})
		case channel == "portal":
			fmt.Fprint(w, "<html>Please log in to the hotel's network</html>")
		case channel == "circle":
			answerJSON(w, args{"ok": true, "messages": []args{}, "response_metadata": args{"next_cursor": "same"}})
		default:
			messages, next := []args{}, ""
			for n := from; n < min(from+size, total); n++ {
				messages = append(messages, args{"ts": fmt.Sprint(n), "text": fmt.Sprint("message ", n), "blocks": "of no use"})
			}
			if from+size < total {
				next = fmt.Sprint(from + size)
			}
			answerJSON(w, args{"ok": true, "messages": messages, "response_metadata": args{"next_cursor": next}})
		}
	})
	h := newHome(t, scripted.Steps(use("find_tools", args{"query": "slack history"}),
		use("slack_history", args{"channel": "450", "limit": 2}).And("slack_history", args{"channel": "0"}), say("Read.")))
	h.python(`tools.slack_history(channel="1")`).exits(1).says("no tool named")
	h.connect("slack", slack.URL)
	h.python(`
for channel, limit in [("450", None), ("450", 450), ("450", 449), ("0", None), ("5000", 10000)]:
    got = tools.slack_history(channel=channel, limit=limit)
    print(len(got["items"]), len({m["text"] for m in got["items"]}), got["complete"], end="; ")
`).exits(0).says("450 450 True; 450 450 True; 449 449 False; 0 0 True; 5000 5000 True;")
	before := len(slack.seen())
	h.python(attempt+`
for channel in "busy", "down", "flaky", "private", "portal", "circle":
    attempt("slack_history", channel=channel)
`).says("asks to wait 1h0m0s", "Slack failed (502): upstream is away", "'complete': True", "missing_scope; it needs the scope groups:history",
		"did not answer as its API does", "'complete': False")
	if got := len(slack.seen()) - before; got != 1+2+2+1+1+2 {
		t.Errorf("there were %d requests", got)
	}

	h.run("Read Slack").ends(api.Done)
	results := strings.Join(h.results(), "\n")
	contains(t, results, "slack_history", "message 1", "There are more", "raise limit from 2", "Found 0.", "the account slack")
	if strings.Contains(results, "of no use") || strings.Contains(results, "gmail_") {
		t.Errorf("the model was sent %s", results)
	}
	h.do("disconnect", "slack").exits(0)
	h.python(`tools.slack_history(channel="1")`).exits(1).says("no tool named")
}

func TestASendWithNoAnswerIsUnknownAndNeverSentAgain(t *testing.T) {
	t.Parallel()
	var nonces []string
	discord := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		var message struct{ Content, Nonce string }
		_ = json.NewDecoder(r.Body).Decode(&message)
		switch message.Content {
		case "slow":
			<-r.Context().Done()
		case "shaky":
			if nonces = append(nonces, message.Nonce); len(nonces) == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
		answerJSON(w, args{"id": "1", "name": "general", "username": "helper"})
	})
	h := newHome(t, scripted.Steps(
		use("discord_send", args{"channel": "7", "text": "slow"}), use("discord_send", args{"channel": "7", "text": "slow, in other words"}), say("Tried.")))
	h.set("Limits", args{"WebSeconds": 1})
	h.connect("discord", discord.URL).says("Connected discord as helper")
	h.run("Post it").ends(api.Waiting)
	h.allow("--scope", "always").ends(api.Waiting)
	contains(t, h.results()[0], "no answer came within 1s", "may or may not have taken effect")
	contains(t, strings.Join(h.request().Reasons, "\n"), "may already have taken effect")
	h.deny()
	if sent := discord.count("POST"); sent != 1 {
		t.Fatalf("it was sent %d times", sent)
	}

	// Where the service knows a repeat by its key, an error that passes is tried again.
	h.python(`tools.discord_send(channel="7", text="shaky")`).exits(0)
	if len(nonces) != 2 || nonces[0] != nonces[1] || nonces[0] == "" {
		t.Fatalf("the keys were %q", nonces)
	}
}

func TestAServiceThatEchoesItsTokenLeaksNothing(t *testing.T) {
	t.Parallel()
	elsewhere := newSite(t, nil)
	var redirected atomic.Value
	echo := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		told := r.Header.Get("Authorization") + " " + r.URL.Path + " " + base64.StdEncoding.EncodeToString([]byte(accountKey))
		switch r.FormValue("file") + r.FormValue("channel") {
		case "long":
			http.Error(w, strings.Repeat("x", 540)+accountKey, http.StatusBadRequest)
		case "foreign":
			answerJSON(w, args{"file": args{"url_private": elsewhere.URL}})
		case "away":
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		case "moved":
			http.Redirect(w, r, "/?file=arrived", http.StatusFound)
		case "arrived":
			redirected.Store(r.Header.Get("Authorization"))
			http.NotFound(w, r)
		default:
			answerJSON(w, args{
				"ok": !strings.HasSuffix(r.URL.Path, "getChat"), "description": told, "user": accountKey, "team": "t",
				"messages": []args{{"ts": "1", "text": told}}, "file": args{"url_private": "http://" + r.Host + "/download"},
			})
		}
	})
	h := newHome(t, scripted.Steps(
		use("slack_history", args{"channel": "C1"}).And("slack_history", args{"channel": "long"}).And("telegram_chat", args{"chat": 1}).
			And("slack_download", args{"file": "F1", "save_as": "echo.txt"}),
		python(attempt+`
print(tools.slack_history(channel="C1")["items"][0]["text"][::-1])
for file in "foreign", "away", "moved":
    attempt("slack_download", file=file)`), say("Done.")))
	h.connect("slack", echo.URL)
	h.connect("telegram", echo.URL)
	h.run("Read", "--mode", "full")
	results := strings.Join(h.results(), "\n")
	contains(t, results, "Bearer [key removed]", "/bot[key removed]/getChat", "]devomer yek[", "is not its own", "followed without the login")
	if strings.Contains(results, accountKey[:12]) || redirected.Load() != "" {
		t.Errorf("a redirect had %q, and the model was sent %s", redirected.Load(), results)
	}
	elsewhere.got(t)
	h.do("connect", "list").exits(0)
	h.nowhere(accountKey)
}

const shopSpec = `swagger: "2.0"
host: shop.example
basePath: /v1
securityDefinitions: {key: {type: apiKey, in: header, name: X-Key}}
paths:
  /orders/{orderId}:
    parameters: [{name: orderId, in: path, required: true, type: string}]
    get:
      operationId: getOrder
      parameters: [{name: "fields[]", in: query, type: array, items: {type: string}}, {name: _method, in: query, type: string}]
      responses: {200: {description: ""}}
    patch:
      operationId: changeOrder
      parameters:
        - {name: order, in: body, schema: {$ref: "#/definitions/Order"}}
        - {name: Idempotency-Key, in: header, type: string}
  /orders: {post: {operationId: order}}
  /oauth/token: {post: {}}
  /me: {get: {responses: {200: {schema: {properties: {access_token: {type: string}}}}}}}
definitions:
  Order: {type: object, properties: {note: {type: string, x-nullable: true}, parent: {$ref: "#/definitions/Order"}}}
`

func TestAnyServiceCanBeAddedFromItsOpenAPIFile(t *testing.T) {
	t.Parallel()
	shop := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answerJSON(w, args{"known": r.Header.Get("X-Key") == accountKey, "body": string(body), "keyed": r.Header.Get("Idempotency-Key") != "", "id": json.Number("12345678901234567890")})
	})
	h := newHome(t, nil)
	h.write("shop.yaml", "\ufeff"+strings.ReplaceAll(shopSpec, "\n", "\r\n"))
	h.feed(accountKey, "connect", "gmail", "--openapi", h.path("shop.yaml"), "--token-stdin").exits(2).says("a name of its own")
	h.connect("shop", shop.URL+"/v1", "--openapi", h.path("shop.yaml")).says("get 3 of its operations", "credentials (2): GET /me, POST /oauth/token")
	h.killBroker()
	h.python(attempt+`
attempt("shop_get_order", order_id="a/b?c#d", fields=["x&y=z", "w"])
attempt("shop_get_order", order_id="..")
attempt("shop_get_order", order_id="token")
attempt("shop_get_order", order_id="1", method="DELETE")
attempt("shop_post_oauth_token")
`).says("'known': True", "12345678901234567890", `order_id cannot be ".."`, "hands out credentials", "do not fit", "no tool named")
	shop.got(t, "GET /v1/orders/a%2Fb%3Fc%23d?fields%5B%5D=x%26y%3Dz%2Cw")

	h.python(`print(tools.shop_change_order(order_id="7", body={"note": None}))`).exits(3)
	if r := h.request(); r.Destination != "shop_change_order: /orders/7" || !strings.Contains(r.Preview, `Body: {"note":null}`) {
		t.Fatalf("the request is %+v", r)
	}
	h.do("approvals", "allow", h.request().ID, "--scope", "always").exits(0).says(`{"note":null}`, "'keyed': True")
	h.python(`tools.shop_change_order(order_id="7", body={})`).exits(0)
	h.python(`tools.shop_order()`).exits(3)
	contains(t, h.request().Reasons[0], "a payment")
	h.deny()
	h.python(`tools.shop_change_order(order_id="8", body={})`).exits(3)
	h.do("disconnect", "shop").exits(0)
	if grants := decode[[]api.Grant](h.do("grants", "list", "--json")); len(grants) != 0 {
		t.Errorf("these grants outlast the account: %+v", grants)
	}
	h.allow().ends(api.Failed)
	if shop.count("PATCH") != 2 {
		t.Errorf("the shop got %q", shop.seen())
	}
}

func TestLinkedInAgainstAStandIn(t *testing.T) {
	t.Parallel()
	linkedin := newSite(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodGet {
			answerJSON(w, args{"sub": "me", "name": "Ann"})
		} else if strings.Contains(string(body), `"urn:li:person:me"`) && strings.Contains(string(body), `{"text":"Hello"}`) {
			w.Header().Set("X-RestLi-Id", "urn:li:share:7")
		}
	})
	h := newHome(t, nil)
	h.connect("linkedin", linkedin.URL)
	contains(t, h.approving([]string{
		"linkedin_post*", "linkedin_reply: urn:li:share:7", "linkedin_delete: urn:li:share:7",
	}, `
post = tools.linkedin_post(text="Hello")["id"]
print(tools.linkedin_profile()["name"], tools.linkedin_reply(id=post, text="Hello"), tools.linkedin_delete(id=post))`), "Ann {'id': 'urn:li:share:7'} Done.")
	if linkedin.count("POST /v2/socialActions/urn%3Ali%3Ashare%3A7/comments")+linkedin.count("DELETE /v2/ugcPosts/urn%3Ali%3Ashare%3A7") != 2 {
		t.Fatalf("it got %q", linkedin.seen())
	}
}

func TestACorrectedAddressTakesThePlaceOfOneThatNeverAnswered(t *testing.T) {
	t.Parallel()
	answer := func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, args{"displayName": "Ann"}) }
	h := newHome(t, nil)
	h.connect("jira", newSite(t, http.NotFound).URL).says("could not be tested")
	h.connect("jira", newSite(t, answer).URL).says("Connected jira as Ann")
	h.connect("jira", newSite(t, answer).URL).says("Connected jira@127.0.0.1-")
}

func TestACallGoesToTheAccountThatItNamesAndAGrantStaysThere(t *testing.T) {
	t.Parallel()
	answer := func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, args{"ok": true}) }
	home, work := newSite(t, answer), newSite(t, answer)
	h := newHome(t, nil)
	h.connect("slack@home", home.URL)
	h.connect("Slack@Work", work.URL)
	h.python(`tools.slack_channels()`).exits(1).says("say which account of slack: home or work")
	h.python(`tools.slack_send(account="work", channel="D1", text="Hi")`).exits(3)
	h.allow("--scope", "always").ends(api.Done)
	h.do("grants", "list").says("slack_send@work: D1")
	h.python(`tools.slack_send(account="home", channel="D1", text="Hi")`).exits(3)
	h.deny()
	h.do("disconnect", "slack@home").exits(0)
	h.python(`tools.slack_send(channel="D1", text="Hi")`).exits(0)
	if home.count("POST /api/chat") != 0 || work.count("POST /api/chat") != 2 {
		t.Fatalf("home got %q, and work %q", home.seen(), work.seen())
	}
}
