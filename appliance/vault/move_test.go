package vault

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAVaultThatComesWithItsKeyOpensWhateverTheCredentialAndKeepsNoNeedlessFile(t *testing.T) {
	dir, credentials := t.TempDir(), t.TempDir()
	original, other := open(t, dir), open(t, t.TempDir())
	if err := original.Set("name", "a-key-of-some-length"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CREDENTIALS_DIRECTORY", credentials)
	for _, credential := range []*Vault{other, original} {
		err := os.WriteFile(filepath.Join(credentials, credentialName), credential.OwnKey(), 0o600)
		if err := errors.Join(err, open(t, dir).Settle()); err != nil {
			t.Fatal(err)
		}
		_, err = os.Stat(filepath.Join(dir, KeyFile))
		if key := open(t, dir).Get("name"); key != "a-key-of-some-length" || (err == nil) != (credential == other) {
			t.Errorf("the key is %q, and its file: %v", key, err)
		}
	}
}
