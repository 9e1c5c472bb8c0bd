// Package archive is the format of a backup: two lines of text, and then a tar
// file that is compressed and encrypted. docs/backup.md describes it.
package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"unicode/utf8"

	"filippo.io/age"
	"golang.org/x/text/unicode/norm"

	"github.com/factotum/factotum/appliance/api"
)

const (
	format = "1"
	// work is age's own cost for a passphrase: 2^18 rounds of scrypt, in 256 MiB.
	work = 18
)

// ErrPassphrase says that a passphrase does not open an archive.
var ErrPassphrase = errors.New("that is not the backup's passphrase")

// NewLock makes a key for archives, and locks it with a passphrase.
func NewLock(passphrase string) (api.BackupLock, error) { return newLock(passphrase, work) }

// checkTypable refuses a passphrase from a file in another encoding, which no keyboard could repeat.
func checkTypable(passphrase string) error {
	if !utf8.ValidString(passphrase) || strings.ContainsRune(passphrase, 0) {
		return api.BadInput("the passphrase is not UTF-8").WithHint("Save it as UTF-8 and try again")
	}
	return nil
}

func newLock(passphrase string, work int) (api.BackupLock, error) {
	if err := checkTypable(passphrase); err != nil {
		return api.BackupLock{}, err
	}
	identity, errKey := age.GenerateX25519Identity()
	holder, err := age.NewScryptRecipient(norm.NFC.String(passphrase))
	if err := errors.Join(errKey, err); err != nil {
		return api.BackupLock{}, err
	}
	holder.SetWorkFactor(work)
	var key bytes.Buffer
	w, err := age.Encrypt(&key, holder)
	if err != nil {
		return api.BackupLock{}, err
	}
	_, err = fmt.Fprintln(w, identity)
	err = errors.Join(err, w.Close())
	return api.BackupLock{Recipient: identity.Recipient().String(), Key: key.Bytes()}, err
}

// CheckLock refuses what NewLock cannot have made.
func CheckLock(lock api.BackupLock) error {
	if _, err := age.ExtractHeader(bytes.NewReader(lock.Key)); err != nil || len(lock.Key) > 1<<10 {
		return api.BadInput("the lock's key is not a short file in the age format")
	}
	if _, err := age.ParseX25519Recipient(lock.Recipient); err != nil {
		return api.BadInput("the lock's recipient is not an age public key")
	}
	return nil
}

func encrypt(to io.Writer, lock api.BackupLock) (io.WriteCloser, error) {
	recipient, err := age.ParseX25519Recipient(lock.Recipient)
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(to, "%s%s\n%s\n", api.BackupMagic, format, base64.StdEncoding.EncodeToString(lock.Key)); err != nil {
		return nil, err
	}
	return age.Encrypt(to, recipient)
}

// decrypt asks for the passphrase only of what may be a backup.
func decrypt(from *bufio.Reader, passphrase func() (string, error)) (io.Reader, error) {
	line, err := from.ReadSlice('\n')
	for err == nil && len(bytes.TrimSpace(line)) == 0 { // on stdin, the passphrase's file may end in these
		line, err = from.ReadSlice('\n')
	}
	switch version, ours := strings.CutPrefix(strings.TrimSuffix(string(line), "\n"), api.BackupMagic); {
	case err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, bufio.ErrBufferFull):
		return nil, err
	case !ours:
		return nil, errors.New("it is not a backup of Factotum")
	case err != nil || strings.HasSuffix(version, "\r"):
		return nil, damaged(err)
	case version != format:
		return nil, fmt.Errorf("it has format %.20q, which this build cannot read; upgrade Factotum", version)
	}
	line, err = from.ReadSlice('\n')
	key, errKey := base64.StdEncoding.Strict().DecodeString(string(line))
	if err := errors.Join(err, errKey); err != nil {
		return nil, damaged(err)
	}
	typed, err := passphrase()
	if err != nil {
		return nil, err
	}
	identities, err := unlock(key, typed)
	if err != nil {
		return nil, err
	}
	plain, err := age.Decrypt(from, identities...)
	if err != nil {
		return nil, damaged(err)
	}
	return plain, nil
}

func unlock(key []byte, passphrase string) ([]age.Identity, error) {
	holder, err := age.NewScryptIdentity(norm.NFC.String(passphrase))
	if err != nil {
		return nil, err
	}
	holder.SetMaxWorkFactor(work)
	defer runtime.GC() // or the heap would grow to twice what scrypt took
	text, err := age.Decrypt(bytes.NewReader(key), holder)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, cmp.Or(checkTypable(passphrase), ErrPassphrase)
	} else if err != nil {
		return nil, damaged(err)
	}
	identities, err := age.ParseIdentities(text)
	if err != nil {
		return nil, damaged(err)
	}
	return identities, nil
}
