package broker

import (
	"context"
	"iter"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
)

// AuditMatching yields the entries that pass a filter, oldest first.
func (b *Broker) AuditMatching(ctx context.Context, of api.AuditFilter) (iter.Seq2[api.AuditRow, error], error) {
	filter, err := audit.NewFilter(of, b.Zone())
	return b.audit.Matching(ctx, filter), err
}

// AuditPage returns entries that pass a filter, newest first.
func (b *Broker) AuditPage(of api.AuditFilter, before uint64) (api.AuditPage, error) {
	filter, err := audit.NewFilter(of, b.Zone())
	if err != nil {
		return api.AuditPage{}, err
	}
	return b.audit.Page(filter, before)
}

// Use counts the verdicts of the last days, today included.
func (b *Broker) Use(days int) (api.Use, error) {
	if days < 1 || days > audit.MaxDays {
		return api.Use{}, api.BadInput("the number of days must be from 1 to %d", audit.MaxDays)
	}
	return b.audit.Use(time.Now().In(b.Zone()), days)
}

// Outflows says where data went.
func (b *Broker) Outflows(most int) ([]api.Outflow, error) { return b.audit.Outflows(most) }

// VerifyAudit checks the audit log's chain.
func (b *Broker) VerifyAudit() api.AuditReport { return b.audit.Verify() }
