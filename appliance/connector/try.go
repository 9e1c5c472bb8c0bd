package connector

import (
	"context"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

// Try asks an account's service who it is, and reports whether the service has a way to ask.
func (as *Accounts) Try(ctx context.Context, c api.Connection) (tried bool, err error) {
	client, err := as.Client(c.Service, c.Account)
	if err != nil || client.Service.Who == nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, err = client.Do(ctx, client.Service.Who, nil)
	return true, err
}
