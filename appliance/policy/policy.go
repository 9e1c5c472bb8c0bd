// Package policy decides whether an action is allowed, asked about or refused.
// It does no I/O: a verdict follows from the arguments of Decide alone.
package policy

import (
	"fmt"
	"slices"

	"github.com/factotum/factotum/appliance/api"
)

// Rules is the owner's configuration, as far as it bears on verdicts.
type Rules struct {
	Blacklist Blacklist
	// AgentFiles is the folder that holds the agent's markdown files.
	AgentFiles string
	// RefuseOutside refuses paths outside the workspace, instead of asking.
	RefuseOutside    bool
	ReferenceSites   []string
	AllowedEndpoints []string
	Commands         []CommandRule
}

// Facts is what is known of the conversation that an action belongs to.
type Facts struct {
	Conversation string
	Mode         api.Mode
	// Untrusted says that the conversation has read untrusted content.
	Untrusted bool
	// HostMode says that the owner has consented to commands on the host.
	HostMode bool
	// HostDesktop says that they have consented to tasks asking for its desktop.
	HostDesktop bool
	// Doubt is a reason to ask that neither a grant nor full access answers,
	// such as that the same action was cut short and may have taken effect.
	Doubt  string
	Grants []api.Grant
	// OwnerHosts are the hosts named in the owner's own messages.
	OwnerHosts map[string]bool
	// Links are the addresses that appear in pages already read, and Followed
	// those of them that this task has used.
	Links, Followed map[string]bool
	// Results are the addresses that searches found.
	Results map[string]bool
}

// Decision is a verdict with its reasons.
type Decision struct {
	Verdict api.Verdict
	Reasons []string
	// Scopes are the ways in which the owner may approve, if the verdict is Ask.
	Scopes []api.Scope
	// Remembers says what each scope would remember of a script.
	Remembers map[api.Scope]api.Commands
	// Link is the one of the task's free links that the action uses up, if any.
	Link string
}

// Decide gives the verdict on an action.
func Decide(a Action, f Facts, r Rules) Decision {
	if a.Operation != "" {
		return decideService(a, f)
	}
	switch a.Effect {
	case api.Compute:
		if a.Script != nil {
			return decideScript(a.Script, f, r)
		}
		return allow("it runs in a sandbox")
	case api.Operate:
		if a.Lasting {
			return askOnce("it changes an app's data, and cannot be undone")
		}
		return allow("it changes an app's own data, which can be undone")
	case api.Tell:
		return allow("it reaches only the owner")
	case api.Search:
		return allow("it goes to the configured search engine")
	case api.Think:
		return allow("it goes to the configured provider")
	case api.Read:
		return decideRead(a, f, r)
	case api.Locate:
		return decideLocate(a, f, r)
	case api.Write:
		return decideWrite(a, f, r)
	case api.Apply:
		return decideApply(a, f, r)
	case api.Browse:
		return decideBrowse(a, f, r)
	case api.Type:
		return decideType(a, f, r)
	case api.Send:
		return decideSend(a, f, r)
	case api.Host:
		return decideHost(a.Script, f, r)
	case api.Control:
		return decideControl(a, f, r)
	case api.Amend:
		return askOnce("it changes what the agent remembers or does by itself")
	case api.Pay:
		return askOnce("a payment is confirmed every time")
	}
	return refuse("no rule covers the effect %q", a.Effect)
}

// leaving decides an action that reaches beyond the workspace or the machine.
// A grant answers for the owner. So does full access, until the conversation
// has read something that could be steering the model.
func leaving(a Action, f Facts, why string) Decision {
	if f.Doubt != "" {
		return askOnce(why, f.Doubt)
	}
	destination := a.Destination()
	if i := slices.IndexFunc(f.Grants, func(g api.Grant) bool {
		return g.Covers(a.Effect, destination, f.Conversation)
	}); i >= 0 {
		return allow("%s covers it", f.Grants[i].ID)
	}
	reasons := []string{why}
	if f.Mode == api.FullAccess {
		if !f.Untrusted {
			return allow("full access is on")
		}
		reasons = append(reasons, readUntrusted)
	}
	return Decision{Verdict: api.Ask, Reasons: reasons, Scopes: []api.Scope{api.Once, api.ForConversation, api.Always}}
}

const readUntrusted = "full access does not cover this, because the conversation has read untrusted content"

func allow(format string, args ...any) Decision {
	return Decision{Verdict: api.Allow, Reasons: []string{fmt.Sprintf(format, args...)}}
}

func refuse(format string, args ...any) Decision {
	return Decision{Verdict: api.Refuse, Reasons: []string{fmt.Sprintf(format, args...)}}
}

func askOnce(reasons ...string) Decision {
	return Decision{Verdict: api.Ask, Reasons: reasons, Scopes: []api.Scope{api.Once}}
}
