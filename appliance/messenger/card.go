package messenger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/messenger/rich"
	"github.com/factotum/factotum/internal/card"
)

func (c *clerk) heading(like []api.Request) rich.Text {
	r := like[0]
	title := cmp.Or(map[api.RequestKind]string{api.Review: "Review the draft", api.Question: "A question", api.Budget: "Go on?"}[r.Kind], "Approve this?")
	if len(like) > 1 {
		title = fmt.Sprintf("Approve these %d?", len(like))
	}
	text := rich.Text{}.Add(rich.Bold, title)
	if r.Conversation != c.Conversation {
		t, _ := c.Broker.Task(r.Task) // the request speaks for itself
		text = text.Add(0, fmt.Sprintf("\nFrom the task “%.160s”", visible(t.Title)))
	}
	if why := barred(r); why != "" {
		text = text.Add(0, "\nIt cannot be approved here: "+why+".")
	}
	return text
}

// details are verbatim, so that no platform styles, links or hides any of them. Only a question is prose.
func details(like []api.Request, edits []api.Edit) rich.Text {
	if r := like[0]; r.Kind == api.Question {
		text := rich.Markdown(r.Summary)
		if len(r.Sources) > 0 {
			text = text.Add(0, "\n\n").Add(rich.Italic, "Untrusted sources read: "+some(r.Sources))
		}
		return text
	}
	var cards []string
	// What holds for each of a batch is said once.
	first := like[0]
	shared := len(like) > 1 && !slices.ContainsFunc(like, func(r api.Request) bool {
		return !slices.Equal(r.Reasons, first.Reasons) || !slices.Equal(r.Sources, first.Sources)
	})
	if shared {
		cards = append(cards, append(card.Card{{Text: "For each of them:"}}, card.Grounds(first)...).String())
	}
	for i, r := range like {
		if len(like) > 1 {
			r.Summary = fmt.Sprintf("[%d] %s", i+1, r.Summary)
		}
		if shared {
			r.Reasons, r.Sources = nil, nil
		}
		parts := card.Of(r)
		for _, e := range edits {
			parts = append(parts, card.Part{Text: "With this as its " + e.Name + " instead:"}, card.Part{Tone: card.Quote, Text: e.Text})
		}
		if remembered, ok := r.Remembers[api.ForConversation]; ok && len(like) == 1 {
			parts = append(parts, card.Part{Text: "Allowing it for the conversation remembers " + remembered.Text})
		} else if slices.Contains(r.Scopes, api.ForConversation) && len(like) == 1 && edits == nil {
			parts = append(parts, card.Part{Text: "Allowing it for the conversation covers: " + r.Destination})
		}
		cards = append(cards, parts.String())
	}
	return rich.Text{{Style: rich.Block, Text: strings.Join(cards, "\n\n")}}
}
