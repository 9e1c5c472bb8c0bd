package broker

// WithoutKeys removes from a text both the vault's keys and whatever has the shape of one.
func (b *Broker) WithoutKeys(text string) string { return b.vault.ScrubPasted(text) }
