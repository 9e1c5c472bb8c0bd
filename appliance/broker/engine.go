package broker

import (
	"context"

	"github.com/factotum/factotum/appliance/api"
)

// SearchEngine returns the one that web_search uses.
func (b *Broker) SearchEngine() api.SearchEngine { return b.search.Engine() }

// SetSearchEngine chooses it, and stores its key.
func (b *Broker) SetSearchEngine(change api.SearchChange) (e api.SearchEngine, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "search set"}, func() (_ string, err error) {
		e, err = b.search.Set(change)
		return e.Name + " at " + e.BaseURL, err
	})
	return e, err
}

// TestSearchEngine searches for a word.
func (b *Broker) TestSearchEngine(ctx context.Context) (check api.Check, err error) {
	err = b.ForOwner(api.AuditEntry{Tool: "search test"}, func() (string, error) {
		check = b.search.Test(ctx)
		return check.Detail, nil
	})
	return check, err
}
