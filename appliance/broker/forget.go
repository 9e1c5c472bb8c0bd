package broker

import (
	"cmp"
	"context"
	"strings"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/memory/forget"
)

// PlanForgetting says what Forget would remove.
func (b *Broker) PlanForgetting(ctx context.Context, what string) (api.Forgetting, error) {
	plan, err := b.planForgetting(ctx, what)
	if err != nil {
		return api.Forgetting{}, err
	}
	return plan.Forgetting, nil
}

// Forget removes what the owner was shown, and refuses if more or less would go now.
func (b *Broker) Forget(ctx context.Context, f api.Forget) (done api.Forgetting, err error) {
	b.files.replacing.Lock()
	defer b.files.replacing.Unlock()
	plan, err := b.planForgetting(ctx, f.What)
	if err != nil {
		return done, err
	}
	if plan.Seal != f.Seal {
		return done, api.Conflict("nothing was forgotten, because what would go has changed since it was shown").WithHint("Ask again")
	}
	err = b.ForOwner(api.AuditEntry{Tool: "memory forget"}, func() (string, error) {
		// Once begun it is finished, even if whoever asked has left.
		err := b.memories.distiller.Overtake(func() error { return plan.Apply(b.life) })
		return "Forget " + plan.Count(), cmp.Or(err, b.memories.index.Purge(b.life))
	})
	plan.Done = err == nil
	return plan.Forgetting, err
}

func (b *Broker) planForgetting(ctx context.Context, what string) (*forget.Plan, error) {
	if err := b.memories.distiller.Settle(); err != nil {
		return nil, err
	}
	untouched := b.memories.index.Missions()
	jobs, err := b.jobs.OneOffs()
	if err != nil {
		return nil, err
	}
	for id, text := range jobs {
		untouched["the scheduled "+id] = text
	}
	for _, th := range b.active() {
		for _, r := range conversation.Read(th.Conversation, waitingRequests) {
			untouched["the waiting request "+r.ID] = r.Summary + "\n" + r.Preview
		}
	}
	return forget.Places{
		Book: b.memories.book, Scribe: b.files.scribe, Untouched: untouched,
		Stores: []forget.Store{
			{Name: "conversations", Redact: b.redactConversations},
			{Name: "notices and earlier plans", Redact: func(rewrite, _ forget.Rewrite) error { return b.jobs.Redact(rewrite) }},
			{Name: "the audit log", Redact: func(rewrite, _ forget.Rewrite) error { return b.audit.Redact(rewrite) }},
		},
	}.Plan(ctx, strings.TrimSpace(what))
}

func waitingRequests(s *conversation.State) (requests []api.Request) {
	for _, asked := range s.Task.Pending {
		if asked.Tool != api.ForgetTool {
			requests = append(requests, asked.Request)
		}
	}
	return requests
}

func (b *Broker) redactConversations(rewrite, own forget.Rewrite) error {
	seen := map[string]bool{}
	for task, err := range conversation.Tasks.Scan(b.journal, "") {
		if err != nil {
			return err
		}
		if seen[task.Conversation] {
			continue
		}
		seen[task.Conversation] = true
		th, err := b.hold(task.Conversation)
		if err != nil {
			return err
		}
		err = th.Redact(rewrite, own)
		b.release(th)
		if err != nil {
			return err
		}
	}
	return b.journal.Sync()
}
