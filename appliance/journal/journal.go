// Package journal is Factotum's one store: tables of JSON in bbolt, written in
// order and committed in groups.
package journal

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	failures "go.etcd.io/bbolt/errors"

	"github.com/factotum/factotum/appliance/statefile"
)

// Format is the version of what the journal holds. A change that an earlier
// build could misread raises it, and adds a migration.
const Format = 1

const (
	// linger is how long a write that nobody waits for may stay in memory.
	linger = 10 * time.Millisecond
	// maxBacklog bounds what is kept in memory while the disk takes nothing.
	maxBacklog = 64 << 20
)

// ErrClosed is the error of any use after Close.
var ErrClosed = errors.New("the broker is shutting down")

// Journal is safe for concurrent use. Writes reach the disk in the order in
// which they were made, so a crash loses only a suffix of them.
type Journal struct {
	db *bolt.DB

	committing sync.Mutex
	failing    atomic.Bool

	mu      sync.Mutex
	queue   []Op
	backlog int
	timer   *time.Timer // set while a commit is due
	closed  bool
}

// Op puts a value under a key or, if the value is nil, deletes the key.
type Op struct {
	table, key string
	value      []byte
	err        error
}

// Open opens or creates the journal. It refuses a newer format, or a damaged file, untouched.
func Open(path string) (j *Journal, err error) {
	damaged := func(cause any) error {
		return fmt.Errorf("the journal %s is damaged (%v); bring back a backup with `factotum restore FILE --replace`", path, cause)
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil { // bbolt trusts its file
			j, err = nil, damaged(cause)
		}
	}()
	db, err := bolt.Open(path, 0o600, &bolt.Options{
		OpenFile: statefile.Open, Timeout: time.Second, FreelistType: bolt.FreelistMapType,
	})
	if errors.Is(err, failures.ErrInvalid) || errors.Is(err, failures.ErrChecksum) {
		return nil, damaged(err)
	} else if err != nil {
		return nil, fmt.Errorf("opening the journal %s: %w", path, err)
	}
	if err := db.View(checkLength); err != nil {
		return nil, errors.Join(damaged(err), db.Close())
	}
	j = &Journal{db: db}
	if err := j.checkFormat(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return j, nil
}

func checkLength(tx *bolt.Tx) error {
	info, err := os.Stat(tx.DB().Path())
	if err == nil && info.Size() < tx.Size() {
		return errors.New("it is cut short")
	}
	return err
}

const meta Table[int] = "meta"

func (j *Journal) checkFormat() error {
	format, found, err := meta.Get(j, "format")
	switch {
	case err != nil:
		return err
	case !found:
		return j.Commit(meta.Put("format", Format))
	case format != Format:
		return errors.New("it has format " + strconv.Itoa(format) + ", which this build cannot read; upgrade Factotum")
	}
	return nil
}

// Ready reports why no more should be written for now, if there is a reason.
// Callers that add work check it first, and Write then never turns them down
// halfway.
func (j *Journal) Ready() error {
	j.mu.Lock()
	closed, behind := j.closed, j.backlog > maxBacklog
	j.mu.Unlock()
	switch {
	case closed:
		return ErrClosed
	case behind:
		return j.Sync()
	}
	return nil
}

// Write queues ops, to be stored together or not at all. It does not wait.
func (j *Journal) Write(ops ...Op) error {
	size := 0
	for _, op := range ops {
		if op.err != nil {
			return op.err
		}
		size += len(op.value)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return ErrClosed
	}
	j.queue, j.backlog = append(j.queue, ops...), j.backlog+size
	j.syncIn(linger)
	return nil
}

// syncIn makes sure that a commit is due. The caller holds the lock.
func (j *Journal) syncIn(wait time.Duration) {
	if j.timer == nil {
		// A failure leaves the ops queued, and the next Sync reports it.
		j.timer = time.AfterFunc(wait, func() { _ = j.Sync() })
	}
}

// Commit writes ops and waits for the disk.
func (j *Journal) Commit(ops ...Op) error {
	if err := j.Write(ops...); err != nil {
		return err
	}
	return j.Sync()
}

// Sync returns once every earlier write is on disk.
func (j *Journal) Sync() error {
	j.committing.Lock()
	defer j.committing.Unlock()
	j.mu.Lock()
	ops := j.queue
	if j.timer != nil {
		j.timer.Stop()
		j.timer = nil
	}
	j.mu.Unlock()
	if len(ops) == 0 {
		return nil
	}
	if err := j.db.Update(func(tx *bolt.Tx) error { return store(tx, ops) }); err != nil {
		return j.fail(err)
	}
	j.failing.Store(false)
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, op := range ops {
		j.backlog -= len(op.value)
	}
	j.queue = append([]Op(nil), j.queue[len(ops):]...)
	return nil
}

func store(tx *bolt.Tx, ops []Op) error {
	for _, op := range ops {
		bucket, err := tx.CreateBucketIfNotExists([]byte(op.table))
		if err != nil {
			return err
		}
		bucket.FillPercent = 0.9 // keys mostly ascend
		if op.value == nil {
			err = bucket.Delete([]byte(op.key))
		} else {
			err = bucket.Put([]byte(op.key), op.value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Close stores what is queued and refuses all that comes later.
func (j *Journal) Close() error {
	j.mu.Lock()
	j.closed = true
	j.mu.Unlock()
	return errors.Join(j.Sync(), j.db.Close())
}
