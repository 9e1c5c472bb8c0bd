package journal

import (
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/factotum/factotum/appliance/statefile"
)

// CopyTo makes a file of the journal as it is after all earlier writes. Later ones go on meanwhile.
func (j *Journal) CopyTo(name string) error {
	if err := j.Sync(); err != nil {
		return err
	}
	return j.db.View(func(tx *bolt.Tx) error { return tx.CopyFile(name, 0o600) })
}

// FormatOf reads a journal's format and changes nothing. It gives 0 for one
// that is missing or damaged, which is for Open to deal with.
func FormatOf(path string) (format int) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	db, err := bolt.Open(path, 0o600, &bolt.Options{OpenFile: statefile.Open, Timeout: time.Second, ReadOnly: true})
	if err != nil {
		return 0
	}
	defer db.Close()
	format, _, _ = meta.Get(&Journal{db: db}, "format")
	return format
}
