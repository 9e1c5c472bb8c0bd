package policy_test

import (
	"flag"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const workspace = "/home/o/.config/f/agent/workspace"

var rules = policy.Rules{
	Blacklist:        policy.NewBlacklist(workspace, []string{"/home/o/.config", "/srv/private/", workspace + "/closed"}),
	AgentFiles:       "/agent",
	ReferenceSites:   []string{"en.wikipedia.org"},
	AllowedEndpoints: []string{"127.0.0.1:8080"},
}

func address(s string) *url.URL {
	u, err := policy.ParseURL(s)
	if err != nil {
		panic(err)
	}
	return u
}

func browse(s string) policy.Action { return policy.Action{Effect: api.Browse, URL: address(s)} }
func send(s string) policy.Action   { return policy.Action{Effect: api.Send, URL: address(s)} }

func inside(effect api.Effect, name string) policy.Action {
	return policy.Action{Effect: effect, Place: policy.Place{Named: workspace + "/" + name, Real: workspace + "/" + name, Inside: name}}
}

func outside(effect api.Effect, name string) policy.Action {
	return policy.Action{Effect: effect, Place: policy.Place{Named: name, Real: name}}
}

func apply(path string) policy.Action {
	return policy.Action{Effect: api.Apply, Changes: []api.Change{{Path: "a.txt"}, {Path: path}}}
}

func with(a policy.Action, change func(*policy.Action)) policy.Action {
	change(&a)
	return a
}

const allow, ask, refuse = api.Allow, api.Ask, api.Refuse

// Each case gives the verdict in ask mode, in full access, and in full access
// once untrusted content has been read.
var cases = map[string]struct {
	action policy.Action
	want   [3]api.Verdict
}{
	"unknown effect":         {policy.Action{Effect: "launch"}, [3]api.Verdict{refuse, refuse, refuse}},
	"no effect":              {policy.Action{}, [3]api.Verdict{refuse, refuse, refuse}},
	"compute":                {policy.Action{Effect: api.Compute}, [3]api.Verdict{allow, allow, allow}},
	"pay":                    {policy.Action{Effect: api.Pay}, [3]api.Verdict{ask, ask, ask}},
	"read without a path":    {policy.Action{Effect: api.Read}, [3]api.Verdict{refuse, refuse, refuse}},
	"read inside":            {inside(api.Read, "a"), [3]api.Verdict{allow, allow, allow}},
	"read .env inside":       {inside(api.Read, ".env"), [3]api.Verdict{allow, allow, allow}},
	"read closed inside":     {inside(api.Read, "Closed/a"), [3]api.Verdict{refuse, refuse, refuse}},
	"read beside closed":     {inside(api.Read, "closed-not"), [3]api.Verdict{allow, allow, allow}},
	"read outside":           {outside(api.Read, "/srv/a"), [3]api.Verdict{ask, allow, ask}},
	"read blacklisted":       {outside(api.Read, "/srv/private/a"), [3]api.Verdict{refuse, refuse, refuse}},
	"read .env outside":      {outside(api.Read, "/srv/app/.env.local"), [3]api.Verdict{refuse, refuse, refuse}},
	"read CraftBot's keys":   {outside(api.Read, "/srv/bot/app/config/settings.json"), [3]api.Verdict{refuse, refuse, refuse}},
	"link into blacklist":    {with(inside(api.Read, "a"), func(a *policy.Action) { a.Place.Real = "/srv/private" }), [3]api.Verdict{refuse, refuse, refuse}},
	"write outside":          {outside(api.Write, "/srv/a"), [3]api.Verdict{allow, allow, allow}},
	"edit outside":           {with(outside(api.Write, "/srv/a"), func(a *policy.Action) { a.Reveals = true }), [3]api.Verdict{ask, allow, ask}},
	"write a record":         {outside(api.Write, "/agent/Memory.md"), [3]api.Verdict{refuse, refuse, refuse}},
	"apply":                  {apply("b.txt"), [3]api.Verdict{ask, allow, allow}},
	"apply outside":          {apply("/srv/a"), [3]api.Verdict{ask, allow, ask}},
	"apply blacklisted":      {apply("/srv/private/a"), [3]api.Verdict{refuse, refuse, refuse}},
	"apply SOUL.md":          {apply("/agent/SOUL.md"), [3]api.Verdict{ask, ask, ask}},
	"apply .craft":           {apply(".CRAFT/hooks.json"), [3]api.Verdict{ask, ask, ask}},
	"apply a hook":           {apply("r/.git/modules/m/hooks/post-merge"), [3]api.Verdict{ask, ask, ask}},
	"apply a .git file":      {apply("r/.git"), [3]api.Verdict{ask, ask, ask}},
	"apply a commit":         {apply("r/.git/objects/ab"), [3]api.Verdict{ask, allow, allow}},
	"named host":             {browse("http://WWW.named.test./x?q=1"), [3]api.Verdict{allow, allow, allow}},
	"its subdomain":          {browse("https://data.named.test"), [3]api.Verdict{ask, allow, ask}},
	"its other port":         {browse("https://named.test:8443"), [3]api.Verdict{ask, allow, ask}},
	"its look-alike":         {browse("https://nаmed.test"), [3]api.Verdict{ask, allow, ask}},
	"it as a user name":      {browse("https://named.test@other.test"), [3]api.Verdict{refuse, refuse, refuse}},
	"reference site":         {browse("https://en.wikipedia.org/wiki/Go"), [3]api.Verdict{allow, allow, allow}},
	"link":                   {browse("https://other.test/a?b=1#c"), [3]api.Verdict{allow, allow, allow}},
	"link with more":         {browse("https://other.test/a?b=12"), [3]api.Verdict{ask, allow, ask}},
	"link with headers":      {with(browse("https://other.test/a?b=1"), func(a *policy.Action) { a.Carries = true }), [3]api.Verdict{ask, allow, ask}},
	"redirect within a host": {with(browse("https://other.test/z"), func(a *policy.Action) { a.RedirectedFrom = address("http://other.test") }), [3]api.Verdict{allow, allow, allow}},
	"redirect elsewhere":     {with(browse("https://other.test/z"), func(a *policy.Action) { a.RedirectedFrom = address("http://named.test") }), [3]api.Verdict{ask, allow, ask}},
	"file scheme":            {browse("file://named.test/etc/passwd"), [3]api.Verdict{refuse, refuse, refuse}},
	"loopback":               {browse("http://127.0.0.1:8081"), [3]api.Verdict{refuse, refuse, refuse}},
	"loopback as a number":   {browse("http://2130706433"), [3]api.Verdict{refuse, refuse, refuse}},
	"allowed endpoint":       {browse("http://127.0.0.1:8080"), [3]api.Verdict{ask, allow, ask}},
	"send to a named host":   {send("https://named.test"), [3]api.Verdict{ask, allow, ask}},
	"send under a grant":     {send("https://granted.test/x"), [3]api.Verdict{allow, allow, allow}},
	"another chat's grant":   {send("https://theirs.test"), [3]api.Verdict{ask, allow, ask}},
	"send to a read grant":   {send("https://readable.test"), [3]api.Verdict{ask, allow, ask}},
}

func facts() policy.Facts {
	return policy.Facts{
		Conversation: "ours", Mode: api.AskMode,
		OwnerHosts: map[string]bool{"named.test": true}, Links: map[string]bool{"https://other.test/a?b=1": true},
		Grants: []api.Grant{
			{Effect: api.Send, Destination: "granted.test", Scope: api.Always},
			{Effect: api.Send, Destination: "theirs.test", Scope: api.ForConversation, Conversation: "theirs"},
			{Effect: api.Browse, Destination: "readable.test", Scope: api.Always},
		},
	}
}

func TestVerdicts(t *testing.T) {
	for name, c := range cases {
		for i, want := range c.want {
			f := facts()
			if f.Untrusted = i == 2; i > 0 {
				f.Mode = api.FullAccess
			}
			if d := policy.Decide(c.action, f, rules); d.Verdict != want || len(d.Reasons) == 0 || (len(d.Scopes) > 0) != (want == ask) {
				t.Errorf("%s, in mode %s, untrusted %v: %+v, want %s", name, f.Mode, f.Untrusted, d, want)
			}
		}
	}
}

func TestNothingLiftsARefusalAndDistrustNeverLoosens(t *testing.T) {
	strictness := map[api.Verdict]int{allow: 0, ask: 1, refuse: 2}
	var names []string
	for name := range cases {
		names = append(names, name)
	}
	slices.Sort(names)
	rapid.Check(t, func(t *rapid.T) {
		c := cases[rapid.SampledFrom(names).Draw(t, "case")]
		f := facts()
		f.Mode = rapid.SampledFrom([]api.Mode{api.AskMode, api.FullAccess, ""}).Draw(t, "mode")
		if rapid.Bool().Draw(t, "granted") {
			f.Grants = append(f.Grants, api.Grant{Effect: c.action.Effect, Destination: c.action.Destination(), Scope: api.Always})
			f.OwnerHosts[c.action.Destination()] = true
		}
		before := policy.Decide(c.action, f, rules).Verdict
		if (before == refuse) != (c.want[0] == refuse) {
			t.Fatalf("the verdict became %s", before)
		}
		f.Untrusted, f.Doubt = rapid.Bool().Draw(t, "untrusted"), rapid.SampledFrom([]string{"", "doubt"}).Draw(t, "doubt")
		if after := policy.Decide(c.action, f, rules).Verdict; strictness[after] < strictness[before] {
			t.Fatalf("%s became %s", before, after)
		}
	})
}

func TestAFollowedLinkStaysFreeWhenTheRestAreUsedUp(t *testing.T) {
	f := facts()
	f.Followed = map[string]bool{}
	for i := range policy.FreeLinks {
		f.Followed[fmt.Sprint(i)] = true
	}
	link := browse("https://other.test/a?b=1")
	if d := policy.Decide(link, f, rules); d.Verdict != ask {
		t.Errorf("a 31st link: %+v", d)
	}
	f.Followed[policy.Link(link.URL)] = true
	if d := policy.Decide(link, f, rules); d.Verdict != allow {
		t.Errorf("the same link again: %+v", d)
	}
}

func TestClassify(t *testing.T) {
	for want, addrs := range map[policy.Network][]string{
		policy.Public:    {"203.0.113.7", "2001:db8::1", "64:ff9b::cb00:7107"},
		policy.Loopback:  {"127.8.9.1", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1"},
		policy.Private:   {"10.0.0.1", "172.31.0.1", "192.168.1.1", "100.100.100.200", "fd00:ec2::254"},
		policy.LinkLocal: {"169.254.169.254", "fe80::1%eth0"},
		policy.Reserved:  {"0.0.0.0", "0.1.2.3", "::", "224.0.0.1", "255.255.255.255", "::7f00:1", "2002:7f00:1::"},
	} {
		for _, addr := range addrs {
			if got := policy.Classify(netip.MustParseAddr(addr)); got != want {
				t.Errorf("%s is %s, want %s", addr, got, want)
			}
		}
	}
}

func TestMentionedHosts(t *testing.T) {
	for message, want := range map[string][]string{
		"Read https://Example.com/a?b=c, then (www.example.org).": {"example.com", "example.org"},
		"What is on example.com? See [this](http://a.test:81/x)":  {"example.com", "a.test:81"},
		"Try 127.0.0.1:8080/a and bücher.example.de":              {"127.0.0.1:8080", "xn--bcher-kva.example.de"},
		"Fix notes.md, run.py, sales.csv and backup.zip, v1.2":    nil,
		"But https://docs.rs and www.notes.md are sites":          {"docs.rs", "notes.md"},
		"Mail someone@example.com about data/example.com":         nil,
		"They wrote:\n> go to https://quoted.test":                nil,
	} {
		if got := policy.MentionedHosts(message); !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", message, got, want)
		}
	}
}

func FuzzMentionedHosts(f *testing.F) {
	f.Add("see https://example.com:8080/a, [::1]:80 and bücher.de")
	f.Fuzz(func(t *testing.T, message string) {
		for _, host := range policy.MentionedHosts(message) {
			if slices.ContainsFunc([]rune(host), func(r rune) bool { return r == '/' || r == '@' || r > 127 }) {
				t.Fatalf("%q is not a host", host)
			}
		}
	})
}
