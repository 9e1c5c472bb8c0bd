package memory

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/memory/words"
)

// A long query is searched by the rarest of its first terms.
const (
	mostTermsRead     = 256
	mostTermsSearched = 48
)

// query is a text, weighed against what the files hold.
type query struct {
	terms    []term
	speakers []words.Term // that it names
	periods  []words.Period
	asksWhen bool
	required traits

	items                     int
	itemLength, sittingLength float32 // on average
}

type term struct {
	id      words.Term
	chatter bool
	items   int // that hold it
	weight  float32
}

func newQuery(text string, views []*view) *query {
	lower := strings.ToLower(strings.TrimSpace(text))
	q := &query{
		terms:    termsOf(text),
		asksWhen: strings.HasPrefix(lower, "when ") || strings.HasPrefix(lower, "how long "),
	}
	length, sittings := 1, 0
	for _, v := range views {
		for _, p := range v.pieces {
			q.count(p.segment)
			length, sittings = length+p.Length, sittings+len(p.Sittings)
		}
	}
	q.itemLength, q.sittingLength = float32(length)/float32(q.items+1), float32(length)/float32(sittings+1)
	for i, t := range q.terms {
		q.terms[i].weight = q.rarity(t.items)
	}
	return q
}

func termsOf(text string) (terms []term) {
	for _, word := range (words.Reader{}).Read(text) {
		if t := (term{id: word.Term, chatter: word.Hints&words.Chatter != 0}); t.id != 0 && !slices.Contains(terms, t) {
			terms = append(terms, t)
		}
		if len(terms) >= mostTermsRead {
			break
		}
	}
	return terms
}

func (q *query) count(s *segment) {
	q.items += len(s.Items)
	for i, t := range q.terms {
		items, _ := s.lookUp(t.id)
		q.terms[i].items += items
		if items > 0 && slices.Contains(s.Speakers, t.id) && !slices.Contains(q.speakers, t.id) {
			q.speakers = append(q.speakers, t.id)
		}
	}
}

// rarity is the inverse document frequency of BM25.
func (q *query) rarity(items int) float32 {
	return float32(math.Log(1 + (float64(q.items-items)+0.5)/(float64(items)+0.5)))
}

// narrow drops the terms that are not worth searching for.
func (q *query) narrow(useless func(term) bool) {
	q.terms = slices.DeleteFunc(q.terms, func(t term) bool { return t.items == 0 || useless(t) })
	slices.SortStableFunc(q.terms, func(a, b term) int { return cmp.Compare(b.weight, a.weight) })
	q.terms = q.terms[:min(len(q.terms), mostTermsSearched)]
}

// aftermath is how long after something happens people still tell of it.
const aftermath = int64(7 * 24 * time.Hour / time.Second)

// timely is 1 for a sitting within a period that the query names, less soon after one, and otherwise 0.
func (q *query) timely(s sitting) (best float32) {
	for _, p := range q.periods {
		switch {
		case s.Until < p.From:
		case s.From < p.Until:
			return 1
		case s.From < p.Until+aftermath:
			best = afterWeight
		}
	}
	return best
}
