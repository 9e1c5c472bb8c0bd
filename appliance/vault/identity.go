package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"filippo.io/age"
	"github.com/zalando/go-keyring"

	"github.com/factotum/factotum/appliance/statefile"
)

// Source is where the key that opens the vault is kept.
type Source string

// The sources, in the order in which a new vault prefers them.
const (
	SystemdCredential Source = "a systemd credential"
	Keyring           Source = "the system keyring"
	File              Source = "a file that only you can read"
)

// KeyFile holds the vault's key, or else KeyringFile names its account.
const (
	KeyFile     = "vault.key"
	KeyringFile = "vault.keyring"
)

const (
	credentialName = "factotum-vault"
	keyringService = "factotum"
)

// findIdentity returns the vault's key. It makes one only for a fresh vault:
// a locked keyring must not be mistaken for a first run.
func findIdentity(dir, credentials string, fresh bool) (*age.X25519Identity, Source, error) {
	text, source, err := readIdentity(dir, credentials)
	switch {
	case err == nil:
		identity, err := age.ParseX25519Identity(strings.TrimSpace(text))
		if err != nil {
			return nil, "", fmt.Errorf("the vault's key from %s is not an age identity", source)
		}
		return identity, source, nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, "", fmt.Errorf("reading the vault's key: %w", err)
	case !fresh:
		return nil, "", fmt.Errorf("reading the vault's key: %w; put it back, or bring back a backup with `factotum restore FILE --replace`", err)
	}
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, "", err
	}
	source, err = storeIdentity(dir, identity)
	return identity, source, err
}

func readIdentity(dir, credentials string) (string, Source, error) {
	if credentials != "" {
		if text, err := os.ReadFile(filepath.Join(credentials, credentialName)); !errors.Is(err, fs.ErrNotExist) {
			return string(text), SystemdCredential, err
		}
	}
	if account, err := statefile.Read(filepath.Join(dir, KeyringFile), 1<<10); err == nil {
		text, err := promptly(func() (string, error) { return keyring.Get(keyringService, string(account)) })
		if err != nil {
			err = fmt.Errorf("it is in the system keyring, which must be unlocked: %s", err.Error())
		}
		return text, Keyring, err
	}
	text, err := statefile.Read(filepath.Join(dir, KeyFile), 1<<10)
	return string(text), File, err
}

// storeIdentity uses the keyring only in a desktop session. On a server, the
// keyring would stay locked after a reboot until someone logs in.
func storeIdentity(dir string, identity *age.X25519Identity) (Source, error) {
	if onDesktop() {
		account := identity.Recipient().String()
		if _, err := promptly(func() (string, error) {
			return "", keyring.Set(keyringService, account, identity.String())
		}); err == nil {
			return Keyring, statefile.Write(filepath.Join(dir, KeyringFile), []byte(account))
		}
	}
	return File, statefile.Write(filepath.Join(dir, KeyFile), []byte(identity.String()+"\n"))
}

func onDesktop() bool {
	if os.Getenv("SSH_CONNECTION") != "" {
		return false
	}
	if runtime.GOOS == "darwin" {
		return os.Getenv("TERM_PROGRAM") != ""
	}
	return os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" && os.Getenv("XDG_CURRENT_DESKTOP") != ""
}

// promptly gives up on a keyring that waits for a password that nobody types.
func promptly(ask func() (string, error)) (string, error) {
	type answer struct {
		text string
		err  error
	}
	answers := make(chan answer, 1)
	go func() {
		text, err := ask()
		answers <- answer{text, err}
	}()
	select {
	case a := <-answers:
		return a.text, a.err
	case <-time.After(30 * time.Second):
		return "", errors.New("the keyring did not answer")
	}
}
