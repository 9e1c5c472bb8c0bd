package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy/shell"
)

// doubts are the reasons for which a script asks.
type doubts struct {
	reasons []string
	// prefixes are the leading words that would answer them all, unless exact is set.
	prefixes [][]string
	exact    bool
	// dangers are the reasons that full access refuses.
	dangers []string
	// leaves says that the script reaches beyond the workspace.
	leaves bool
}

func (d *doubts) add(format string, args ...any) string {
	const most = 20
	reason := fmt.Sprintf(format, args...)
	if len(d.reasons) < most && !slices.Contains(d.reasons, reason) {
		d.reasons = append(d.reasons, reason)
	}
	return reason
}

// decideScript refuses first, so that no grant or mode outweighs a refusal.
func decideScript(s *Script, f Facts, r Rules) Decision {
	if d, barred := r.barsScript(s); barred {
		return d
	}
	if s.Unentered {
		return allow("nothing runs until the line is entered")
	}
	grants := slices.DeleteFunc(slices.Clone(f.Grants), func(g api.Grant) bool { return g.Commands == nil || !g.Holds(f.Conversation) })
	d := r.doubt(s, grants)
	if len(d.reasons) == 0 {
		return allow("it runs in a sandbox")
	}
	exact := s.exact()
	if i := slices.IndexFunc(grants, func(g api.Grant) bool { return g.Commands.Exact == exact.Exact }); i >= 0 {
		return allow("%s covers it", grants[i].ID)
	}
	if f.Mode == api.FullAccess {
		switch {
		case len(d.dangers) > 0:
			return refuse("%s; with full access, a dangerous command needs an allow rule", d.dangers[0])
		case !d.leaves || !f.Untrusted:
			return allow("full access is on")
		}
		d.reasons = append(d.reasons, readUntrusted)
	}
	always := exact
	if !d.exact {
		always = startingWith(d.prefixes)
	}
	return Decision{
		Verdict: api.Ask, Reasons: d.reasons, Scopes: []api.Scope{api.Once, api.ForConversation, api.Always},
		Remembers: map[api.Scope]api.Commands{api.ForConversation: exact, api.Always: always},
	}
}

func startingWith(prefixes [][]string) api.Commands {
	var texts []string
	for _, words := range prefixes {
		texts = append(texts, excerpt(strings.Join(words, " ")))
	}
	return api.Commands{Text: "commands that start with " + strings.Join(texts, " or "), Prefixes: prefixes}
}

func (r Rules) barsScript(s *Script) (Decision, bool) {
	if s.Refusal != "" {
		return refuse("%s", s.Refusal), true
	}
	for _, c := range s.Commands {
		for _, rule := range r.Commands {
			if rule.Verdict == api.Refuse && c.Starts(rule.Prefix) == shell.Yes {
				return refuse("%s is forbidden by %s", excerpt(c.String()), rule), true
			}
		}
	}
	for _, m := range s.Paths {
		if r.Blacklist.bars(m) {
			return refuse("%s is blacklisted", m.Given), true
		}
	}
	if len(s.Foreign) > 0 && r.RefuseOutside {
		return refuse("%s is outside the workspace, and RequireApprovalOutsideWorkspace is false", s.Foreign[0]), true
	}
	return Decision{}, false
}

func (r Rules) doubt(s *Script, grants []api.Grant) (d doubts) {
	for _, c := range s.Commands {
		r.doubtCommand(&d, c, s.Unproxied, grants)
	}
	for _, name := range s.Foreign {
		d.add("%s is outside the workspace", name)
		d.exact, d.leaves = true, true
	}
	if s.Unreadable != "" && slices.ContainsFunc(r.Commands, func(rule CommandRule) bool { return rule.Verdict != api.Allow }) {
		d.add("it cannot be read in advance, so it could hide a command that your rules ask about or forbid: %s", s.Unreadable)
	}
	d.exact = d.exact || s.Unreadable != ""
	return d
}

func (r Rules) doubtCommand(d *doubts, c Command, unproxied bool, grants []api.Grant) {
	allowed := false
	for _, rule := range r.Commands {
		switch match := c.Starts(rule.Prefix); {
		case match == shell.No:
		case rule.Verdict == api.Allow:
			allowed = allowed || match == shell.Yes && c.Is(rule.Prefix[0])
		case match == shell.Maybe:
			d.add("%s cannot be read in advance, and could match %s", excerpt(c.String()), rule)
			d.exact = true
		case !learned(grants, c, len(rule.Prefix)):
			d.add("%s asks because of %s", excerpt(c.String()), rule)
			d.remember(c, rule.Prefix)
		}
	}
	if c.Danger != "" && !allowed {
		d.dangers, d.exact = append(d.dangers, d.add("%s %s", excerpt(c.String()), c.Danger)), true
	}
	// An allow rule does not waive this, since it is the proxy's question.
	if c.Publishes && unproxied {
		d.add("%s publishes", excerpt(c.String()))
		d.exact, d.leaves = true, true
	}
}

// remember notes the leading words that would let a command past a rule that asks.
func (d *doubts) remember(c Command, rule []string) {
	const most = 8
	words := c.Leading(len(rule))
	if len(words) < len(rule) || len(rule) > 1 && !slices.Equal(words[1:len(rule)], rule[1:]) {
		words = rule // which names a global option
	}
	d.exact = d.exact || c.Forced || c.Opens || !c.Is(words[0]) || len(d.prefixes) == most
	if !d.exact && !slices.ContainsFunc(d.prefixes, func(known []string) bool { return slices.Equal(known, words) }) {
		d.prefixes = append(d.prefixes, words)
	}
}

// learned reports whether a grant names a command's leading words, at least as
// many as the rule that asks does: a narrower rule is still the owner's wish.
func learned(grants []api.Grant, c Command, words int) bool {
	return slices.ContainsFunc(grants, func(g api.Grant) bool {
		return slices.ContainsFunc(g.Commands.Prefixes, func(prefix []string) bool {
			return len(prefix) >= words && c.Starts(prefix) == shell.Yes && c.Is(prefix[0])
		})
	})
}

// Check gives the verdict on a script, with what reading it found.
func Check(s *Script, f Facts, r Rules) api.CommandCheck {
	d := decideScript(s, f, r)
	check := api.CommandCheck{
		Verdict: d.Verdict, Reasons: d.Reasons, Commands: [][]string{},
		Readable: s.Unreadable == "" && s.Refusal == "", Dangerous: s.Dangerous(),
	}
	if d.Verdict == api.Allow && s.Unreadable != "" {
		check.Reasons = append(check.Reasons, "it cannot be read in advance: "+s.Unreadable)
	}
	for _, c := range s.Commands {
		words := make([]string, len(c.Words))
		for i, w := range c.Words {
			words[i] = w.Text
		}
		check.Commands, check.Publishes = append(check.Commands, words), check.Publishes || c.Publishes
		check.Readable = check.Readable && !slices.ContainsFunc(r.Commands, func(rule CommandRule) bool {
			return rule.Verdict != api.Allow && c.Starts(rule.Prefix) == shell.Maybe
		})
	}
	return check
}
