package home

import (
	"cmp"
	"log/slog"
	"sync"
	"time"

	"github.com/factotum/factotum/appliance/conversation"
	"github.com/factotum/factotum/appliance/journal"
)

const (
	// linger lets the notes of a running task share one write.
	linger = 200 * time.Millisecond
	// batchBytes is the size at which a batch takes no more notes.
	batchBytes = 1 << 20
)

// additions holds, by file, the text that notes became, until it is surely there.
const additions journal.Table[addition] = "additions"

// Scribe turns the journal's notes into entries of the records, each exactly
// once. It is safe for concurrent use.
type Scribe struct {
	folder  Folder
	journal *journal.Journal
	scrub   func(string) string

	writing sync.Mutex
	closed  bool

	mu    sync.Mutex
	timer *time.Timer // set while a flush is due
}

// NewScribe returns a scribe that starts on what the last one left. All text passes through scrub.
func NewScribe(folder Folder, j *journal.Journal, scrub func(string) string) *Scribe {
	s := &Scribe{folder: folder, journal: j, scrub: scrub}
	s.Wake(false)
	return s
}

// Wake says that there are new notes. It does not block.
func (s *Scribe) Wake(canWait bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer == nil {
		s.timer = time.AfterFunc(linger, func() {
			s.mu.Lock()
			s.timer = nil
			s.mu.Unlock()
			s.Flush()
		})
	}
	if !canWait && s.timer.Stop() {
		s.timer.Reset(0)
	}
}

// Flush writes the notes so far. What it cannot write stays in the journal.
func (s *Scribe) Flush() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.catchUp()
}

// Pause catches up, and then runs do with the records to itself.
func (s *Scribe) Pause(do func() error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.catchUp()
	return do()
}

// Close catches up for the last time.
func (s *Scribe) Close() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.catchUp()
	s.closed = true
}

func (s *Scribe) catchUp() {
	for more := !s.closed; more; {
		var err error
		if more, err = s.step(); err != nil {
			slog.Error("the records are behind; the journal keeps what they lack", "error", err)
			return
		}
	}
}

// step makes the additions that are due, or else those of the next notes.
// Reading a table waits for the disk, so earlier additions are struck off for
// good before any file is rotated or replaced.
func (s *Scribe) step() (more bool, err error) {
	due, err := additions.Last(s.journal, 0)
	if err == nil && len(due) == 0 {
		due, err = s.plan()
	}
	if err != nil || len(due) == 0 {
		return false, err
	}
	// Side by side, so that no file waits for the disk to take another.
	errs := make([]error, len(due))
	var all sync.WaitGroup
	for i, a := range due {
		all.Go(func() {
			if errs[i] = s.folder.complete(a); errs[i] == nil {
				errs[i] = s.journal.Write(additions.Delete(a.File))
			}
		})
	}
	all.Wait()
	return true, cmp.Or(errs...)
}

// plan swaps a batch of notes for additions, in one commit.
func (s *Scribe) plan() (due []addition, err error) {
	p, size := page{s.scrub, map[string][]byte{}}, 0
	var ops []journal.Op
	for n, err := range conversation.Notes.Scan(s.journal, "") {
		if err != nil {
			return nil, err
		}
		p.note(n)
		ops = append(ops, conversation.Notes.Delete(n.Key))
		if size += len(n.Text); size > batchBytes {
			break
		}
	}
	for name, text := range p.texts {
		a, err := s.folder.prepare(name, text)
		if err != nil {
			return nil, err
		}
		due, ops = append(due, a), append(ops, additions.Put(name, a))
	}
	if len(ops) == 0 {
		return nil, nil
	}
	return due, s.journal.Commit(ops...)
}
