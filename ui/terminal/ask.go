package terminal

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/internal/card"
)

// A terminal gives one line a read, and caps its length below maxLine.
const maxLine = 8192

// choice is one way to answer a request at the terminal.
type choice struct {
	key, label string
	// act returns nil if the owner has thought better of it.
	act func() action
}

// ask puts a request to the owner. It returns nil if they leave it for later:
// neither an empty line nor the end of input is ever an answer.
func (w *watch) ask(ctx context.Context, r api.Request) action {
	w.keyboard.Lock()
	defer w.keyboard.Unlock()
	w.asked = r.ID
	early := dropTyped()
	showRequest(w.log, r)
	if early {
		w.log.line(yellow, "What you typed before this appeared was ignored.")
	}
	act := w.choose(ctx, r)
	if act == nil && ctx.Err() == nil {
		showCommands(w.log, r)
	}
	return act
}

func (w *watch) choose(ctx context.Context, r api.Request) action {
	if r.Kind == api.Question {
		if text, _ := w.prompt(ctx, "Your answer (empty for later): "); text != "" {
			return w.answer(api.Answer{Request: r.ID, Allow: true, Text: text})
		}
		return nil
	}
	choices := w.choices(ctx, r)
	for _, c := range choices {
		w.log.line(plain, "  [%s] %s", c.key, c.label)
	}
	w.log.line(plain, "  [l] decide later")
	for {
		text, ok := w.prompt(ctx, "Your choice: ")
		if text = strings.ToLower(text); !ok || text == "l" || text == "later" {
			return nil
		}
		if text == "yes" || text == "no" {
			text = text[:1]
		}
		for _, c := range choices {
			if text != c.key && text != c.label {
				continue
			}
			if act := c.act(); act != nil {
				return act
			}
		}
		w.log.line(faint, "Type one of the letters in brackets.")
	}
}

func (w *watch) choices(ctx context.Context, r api.Request) []choice {
	settle := func(allow bool, scope api.Scope) func() action {
		return func() action { return w.answer(api.Answer{Request: r.ID, Allow: allow, Scope: scope}) }
	}
	allow, deny := card.Verbs(r)
	choices := []choice{{"y", allow, settle(true, api.Once)}}
	if r.Tier != nil {
		choices[0].label += fmt.Sprintf(", at the tier %q", r.Tier.Name())
	}
	for _, tier := range r.Tiers {
		choices = append(choices, choice{fmt.Sprint(tier), fmt.Sprintf("%s, at the tier %q", allow, tier.Name()), func() action {
			return w.answer(api.Answer{Request: r.ID, Allow: true, Tier: &tier})
		}})
	}
	if slices.Contains(r.Scopes, api.ForConversation) {
		choices = append(choices, choice{"c", fmt.Sprintf("%s %s in this conversation", allow, remembered(r, api.ForConversation)), settle(true, api.ForConversation)})
	}
	if slices.Contains(r.Scopes, api.Always) {
		choices = append(choices, choice{"a", fmt.Sprintf("%s %s always", allow, remembered(r, api.Always)), settle(true, api.Always)})
	}
	if _, model := w.view.(*progress); model && r.Kind == api.Review {
		choices = append(choices, choice{"m", "ask for changes", func() action {
			if text, _ := w.prompt(ctx, "What should change? "); text != "" {
				return w.send(api.Message{Task: r.Task, Text: text})
			}
			return nil
		}})
	}
	if len(r.Changes) > 1 {
		choices = append(choices, choice{"s", "apply some", func() action { return w.applySome(ctx, r) }})
	}
	if r.Editable != nil {
		choices = append(choices, choice{"e", "edit", func() action { return w.edit(ctx, r) }})
	}
	if like := w.like(r); len(like) > 1 {
		label := fmt.Sprintf("see all %d like this, and answer them together", len(like))
		choices = append(choices, choice{"t", label, func() action { return w.together(ctx, like) }})
	}
	if r.Kind == api.Approval {
		choices = append(choices, choice{"r", "deny with a reason", func() action {
			if text, _ := w.prompt(ctx, "Why not, or what instead? "); text != "" {
				return w.answer(api.Answer{Request: r.ID, Text: text})
			}
			return nil
		}})
	}
	return append(choices, choice{"n", deny, settle(false, "")})
}

// remembered says what approving a request with a lasting scope would cover.
func remembered(r api.Request, scope api.Scope) string {
	return cmp.Or(r.Remembers[scope].Text, r.Destination)
}

// prompt reads a line, unless the input or ctx ends first.
func (w *watch) prompt(ctx context.Context, question string) (string, bool) {
	w.log.text(bold, question)
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		line := make([]byte, maxLine)
		if n, err := os.Stdin.Read(line); err == nil {
			lines <- string(line[:n])
		}
	}()
	select {
	case line, ok := <-lines:
		if ok {
			return strings.TrimSpace(line), true
		}
	case <-ctx.Done():
	}
	w.log.line(plain, "")
	return "", false
}

func (a *app) answer(answer api.Answer) action {
	return func(ctx context.Context) api.Events { return a.client.Answer(ctx, answer) }
}

func (a *app) send(m api.Message) action {
	return func(ctx context.Context) api.Events { return a.client.Send(ctx, m) }
}
