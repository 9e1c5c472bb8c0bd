package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/sandbox"
)

const maxOutput = 1 << 20

// Answer is what hooks made of an event. Its Allow only says that they do not object.
type Answer struct {
	Verdict api.Verdict
	Reason  string
}

// Failed is the answer of a hook that could not give one.
func (h Hook) Failed(err error) Answer {
	return Answer{api.Refuse, fmt.Sprintf("the %s hook `%s` failed: %v", h.Event, h.Command, err)}
}

// Run runs a hook on an event's JSON.
func (h Hook) Run(ctx context.Context, sb sandbox.Sandbox, input []byte) Answer {
	ctx, cancel := context.WithTimeoutCause(ctx, h.Timeout, fmt.Errorf("it timed out after %v", h.Timeout))
	defer cancel()
	var stdout, stderr strings.Builder
	status, err := sb.Run(ctx, sandbox.Job{
		Language: sandbox.Shell, Program: []byte(h.Command), Name: "hook",
		Stdin: bytes.NewReader(input), Stdout: &stdout, Stderr: &stderr, Limits: sandbox.Limits{Output: maxOutput},
	})
	a := Answer{api.Refuse, strings.TrimSpace(stderr.String())}
	switch {
	case err != nil:
	case status == 0:
		a, err = readAnswer(stdout.String())
	case status != 2:
		err = errors.New(strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", status, a.Reason), ": "))
	}
	if err != nil {
		return h.Failed(err)
	}
	verb := map[api.Verdict]string{api.Ask: "asks", api.Refuse: "objects"}[a.Verdict]
	a.Reason = fmt.Sprintf("a %s hook %s: %s", h.Event, verb, cmp.Or(a.Reason, "`"+h.Command+"` gave no reason"))
	return a
}

// output is a hook's JSON, in the dialects that DotCraft's hooks are written in.
type output struct {
	Decision, PermissionDecision, Reason, StopReason string
	Continue                                         *bool
	HookSpecificOutput                               struct {
		PermissionDecision, PermissionDecisionReason string
		Decision                                     struct{ Behavior, Message string }
	}
}

// readAnswer takes the strictest of the JSON objects that start a line. A
// decision that cannot be read must not pass for consent.
func readAnswer(stdout string) (Answer, error) {
	a := Answer{Verdict: api.Allow}
	for rest := strings.TrimSpace(stdout); rest != ""; rest = strings.TrimSpace(rest) {
		var o output
		objects := json.NewDecoder(strings.NewReader(rest))
		if rest[0] == '{' && objects.Decode(&o) == nil {
			a, rest = a.Stricter(o.answer()), rest[objects.InputOffset():]
			continue
		}
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if lower := strings.ToLower(line); strings.Contains(lower, "permissiondecision") || strings.Contains(lower, `decision"`) {
			return a, fmt.Errorf("its decision is not valid JSON: %.200s", line)
		}
	}
	return a, nil
}

func (o output) answer() Answer {
	specific := o.HookSpecificOutput
	reason := cmp.Or(specific.PermissionDecisionReason, specific.Decision.Message, o.Reason, o.StopReason)
	a := Answer{Verdict: api.Allow}
	if o.Continue != nil && !*o.Continue {
		return Answer{api.Refuse, reason}
	}
	for _, word := range []string{specific.PermissionDecision, specific.Decision.Behavior, o.Decision, o.PermissionDecision} {
		switch strings.ToLower(word) {
		case "", "allow", "approve":
		case "ask":
			a = Answer{api.Ask, reason}
		default:
			return Answer{api.Refuse, reason}
		}
	}
	return a
}

// Stricter returns the answer that lets less through, or else a.
func (a Answer) Stricter(b Answer) Answer {
	order := []api.Verdict{api.Allow, api.Ask, api.Refuse}
	if slices.Index(order, b.Verdict) > slices.Index(order, a.Verdict) {
		return b
	}
	return a
}
