package memory

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/factotum/factotum/appliance/memory/entry"
	"github.com/factotum/factotum/appliance/memory/words"
)

// A sitting is a run of turns with no long pause in it. Any other entry is a sitting by itself.
const (
	longPause   = 30 * time.Minute
	mostInARow  = 60
	longestName = 20
)

// segment is the index of one piece of a file. It never changes, and holds no text.
type segment struct {
	Items    []item
	Sittings []sitting
	// Speakers are the names that begin messages, as in "Ada: hello". The first is 0, for none.
	Speakers []words.Term
	// Terms is sorted. The postings of Terms[i] lie between Ends[i-1] and Ends[i]: as
	// varints, the number of items that hold it, and then the gap before each occurrence.
	Terms    []words.Term
	Ends     []uint32
	Postings []byte
	Length   int // in terms
}

// item is what ranking needs of an entry, and where to read the rest.
type item struct {
	Start, End, Sum uint32
	Sitting         uint32
	Length          uint16
	Speaker         uint8
	Traits          traits
}

type sitting struct {
	First, Length uint32
	From, Until   int64 // as in words.Period
}

// traits extend the hints of an entry's words.
type traits = words.Hints

const (
	asks traits = 1 << (7 - iota) // it ends in a question
	trusted
	listed
	tells // it is more than small talk
)

func checksum(text string) uint32 { return uint32(xxhash.Sum64String(text)) }

type postings struct {
	gaps        []byte
	last, items int
}

func newSegment(format entry.Format, text string, reader words.Reader) *segment {
	s := &segment{Speakers: []words.Term{0}}
	found := map[words.Term]*postings{}
	post := func(term words.Term) {
		p, n := found[term], len(s.Items)
		if p == nil {
			p = &postings{}
			found[term] = p
		}
		if p.items == 0 || p.last != n {
			p.items++
		}
		p.gaps, p.last = binary.AppendUvarint(p.gaps, uint64(n-p.last)), n
	}
	for e := range format.Parse(text) {
		if format == entry.Events && entry.Bookkeeping(e.Label, e.Text) {
			continue
		}
		it := item{Start: uint32(e.Start), End: uint32(e.End), Sum: checksum(text[e.Start:e.End]), Traits: traitsOf(e)}
		length := 0
		for _, part := range [...]string{e.Text, e.Keywords} {
			for _, word := range reader.Read(part) {
				if it.Traits |= word.Hints; word.Tells() {
					it.Traits |= tells
				}
				if word.Term != 0 {
					post(word.Term)
					length++
				}
			}
		}
		if format.Spoken() {
			it.Speaker = s.speaker(e.Text, reader)
		}
		it.Length = uint16(min(length, 1<<16-1))
		s.add(it, e.Clock.Unix(), format.Spoken())
	}
	s.pack(found)
	return s
}

func traitsOf(e entry.Entry) (t traits) {
	if e.Trusted {
		t |= trusted
	}
	if e.Listed {
		t |= listed
	}
	if last := strings.LastIndexAny(e.Text, ".!?"); last >= 0 && e.Text[last] == '?' {
		t |= asks
	}
	return t
}

func (s *segment) speaker(text string, reader words.Reader) uint8 {
	name, _, ok := strings.Cut(text[:min(len(text), longestName)], ": ")
	if !ok || strings.Contains(name, " ") {
		return 0
	}
	for _, word := range reader.Read(name) {
		if !slices.Contains(s.Speakers, word.Term) && len(s.Speakers) < 1<<8 {
			s.Speakers = append(s.Speakers, word.Term)
		}
		return uint8(max(0, slices.Index(s.Speakers, word.Term)))
	}
	return 0
}

func (s *segment) add(it item, clock int64, spoken bool) {
	n := len(s.Sittings) - 1
	if n < 0 || !spoken || len(s.Items)-int(s.Sittings[n].First) == mostInARow ||
		clock < s.Sittings[n].From || clock-s.Sittings[n].Until > int64(longPause.Seconds()) {
		s.Sittings, n = append(s.Sittings, sitting{First: uint32(len(s.Items)), From: clock}), n+1
	}
	s.Sittings[n].Until = clock
	s.Sittings[n].Length += uint32(it.Length)
	it.Sitting = uint32(n)
	s.Items, s.Length = append(s.Items, it), s.Length+int(it.Length)
}

func (s *segment) pack(found map[words.Term]*postings) {
	s.Terms = slices.AppendSeq(make([]words.Term, 0, len(found)), maps.Keys(found))
	slices.Sort(s.Terms)
	s.Ends = make([]uint32, len(s.Terms))
	for i, term := range s.Terms {
		p := found[term]
		s.Postings = append(binary.AppendUvarint(s.Postings, uint64(p.items)), p.gaps...)
		s.Ends[i] = uint32(len(s.Postings))
	}
	s.Items, s.Postings = slices.Clone(s.Items), slices.Clone(s.Postings) // without their spare room
}

// lookUp returns how many items hold a term, and the gaps between its occurrences.
func (s *segment) lookUp(term words.Term) (items int, gaps []byte) {
	i, ok := slices.BinarySearch(s.Terms, term)
	if !ok {
		return 0, nil
	}
	data := s.Postings[:s.Ends[i]]
	if i > 0 {
		data = data[s.Ends[i-1]:]
	}
	count, n := binary.Uvarint(data)
	return int(count), data[n:]
}

// occurrences calls visit for each item that holds a term, in order.
func (s *segment) occurrences(term words.Term, visit func(item int, times float32)) {
	_, gaps := s.lookUp(term)
	for at := 0; len(gaps) > 0; {
		gap, n := binary.Uvarint(gaps)
		times := float32(1)
		for gaps = gaps[n:]; len(gaps) > 0 && gaps[0] == 0; gaps = gaps[1:] {
			times++
		}
		at += int(gap)
		visit(at, times)
	}
}
