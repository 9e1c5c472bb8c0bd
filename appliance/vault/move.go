package vault

import (
	"os"
	"path/filepath"
)

// OwnKey returns the content of a KeyFile that opens the vault on any machine.
func (v *Vault) OwnKey() []byte { return []byte(v.identity.String() + "\n") }

// Settle moves the key of a vault that came with a KeyFile to where a new vault here would have it.
func (v *Vault) Settle() (err error) {
	dir := filepath.Dir(v.file)
	if v.source == File {
		v.source, err = storeIdentity(dir, v.identity)
	}
	if err != nil || v.source == File {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, KeyFile))
}
