package broker

import (
	"context"
	"fmt"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/memory"
	"github.com/factotum/factotum/appliance/memory/distill"
	"github.com/factotum/factotum/appliance/memory/fact"
	"github.com/factotum/factotum/internal/amount"
)

// memories is the broker's hold on what is remembered.
type memories struct {
	index     *memory.Index
	book      *fact.Book
	distiller *distill.Distiller
}

func (b *Broker) openMemory(o Options) {
	book := &fact.Book{Files: b.files.Folder, Journal: b.journal, Scrub: b.vault.ScrubPasted}
	b.memories = &memories{index: o.Memory, book: book, distiller: &distill.Distiller{
		Book: book, Scribe: b.files.scribe, Index: o.Memory,
		Ask: func(ctx context.Context, instructions, input string) (string, error) {
			return b.errand(ctx, "distillation", instructions, input)
		},
	}}
	o.Memory.UseChanges(book.Changes)
	o.Memory.UseEmbedder(memory.Embedder{Model: b.embeddingModel, Embed: b.embed, Scrub: b.vault.ScrubPasted})
}

// Distill turns the pending events into facts. With none, it calls no model.
func (b *Broker) Distill(ctx context.Context) (api.Distilled, error) {
	for _, name := range []string{api.MemoryFile, api.UnprocessedFile} {
		if b.settings().Rules.Blacklist.Covers(b.files.Path(name)) {
			return api.Distilled{}, api.Conflict("%s is blacklisted, so nothing is distilled", name)
		}
	}
	done, err := b.memories.distiller.Run(ctx)
	if done.Events > 0 {
		_ = b.record(api.AuditEntry{ // the requests to the model are on record in any case
			Caller: api.ByBroker, Tool: "memory distill", Outcome: outcomeOf(err),
			Summary: fmt.Sprintf("Distil %s into %s", amount.Of(done.Events, "event"), amount.Of(done.Facts, "fact")),
		})
	}
	return done, err
}

// Facts lists what MEMORY.md holds.
func (b *Broker) Facts(q api.FactQuery) (api.FactPage, error) { return b.memories.book.List(q) }

// Why says how a fact came to be remembered.
func (b *Broker) Why(id string) (api.Provenance, error) { return b.memories.book.Why(id) }

// AddFact remembers the owner's words.
func (b *Broker) AddFact(w api.Wording) (added api.Fact, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "memory add"}, func() (_ string, err error) {
		added, err = b.memories.book.Add(w)
		return "Add " + added.ID, err
	})
	return added, err
}

// CorrectFact supersedes a fact with the owner's words.
func (b *Broker) CorrectFact(id string, w api.Wording) (added api.Fact, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "memory correct"}, func() (_ string, err error) {
		added, err = b.memories.book.Correct(id, w)
		return "Supersede " + id + " with " + added.ID, err
	})
	return added, err
}
