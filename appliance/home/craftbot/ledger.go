package craftbot

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/factotum/factotum/appliance/statefile"
)

// ledger holds a mark for each thing that an import has brought, so that what
// the owner then changes or removes does not come back. Its file is the marks,
// one after another.
type ledger map[mark]bool

type mark [16]byte

func markOf(kind, content string) mark {
	sum := sha256.Sum256([]byte(kind + "\x00" + content))
	return mark(sum[:])
}

func loadLedger(file string) (ledger, error) {
	data, err := statefile.Read(file, 1<<30)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l := ledger{}
	for chunk := range slices.Chunk(data, len(mark{})) {
		var m mark
		copy(m[:], chunk)
		l[m] = true
	}
	return l, nil
}

func (l ledger) add(marks ...mark) {
	for _, m := range marks {
		l[m] = true
	}
}

func (l ledger) save(file string) error {
	data := make([]byte, 0, len(l)*len(mark{}))
	for m := range l {
		data = append(data, m[:]...)
	}
	return statefile.Write(file, data)
}

// Forget lets the next import bring everything again.
func Forget(ledger string) error { return os.RemoveAll(ledger) }
