package memory

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"

	"github.com/factotum/factotum/appliance/memory/entry"
	"github.com/factotum/factotum/appliance/memory/words"
)

// A file is cut into pieces at entries that their own hash picks, so that an
// edit changes the piece that it falls in and leaves the others as they were.
const (
	smallestPiece = 128 << 10
	usualExcess   = 64 << 10
	longPiece     = 512 << 10 // ends at the next entry, whatever its hash
	largestPiece  = 32 << 20
)

type piece struct {
	*segment
	start, size int64
	sum         uint64
}

// cut returns the length of the first piece of data, or 0 if it may go on.
func cut(format entry.Format, data []byte) int {
	for at := smallestPiece; at < len(data); {
		next := bytes.IndexByte(data[at:], '\n')
		if next < 0 {
			break
		}
		at += next + 1
		line, _, whole := bytes.Cut(data[at:], []byte("\n"))
		if whole && (at >= longPiece || xxhash.Sum64(line)%usualExcess < uint64(len(line))) && format.Begins(string(line)) {
			return at
		}
	}
	return 0
}

// scan returns the pieces of a text from an offset on. It indexes only those
// that are neither among the earlier ones nor in the cache.
func (f *file) scan(ctx context.Context, text *io.SectionReader, start int64, earlier []piece) (pieces []piece, err error) {
	known, reader := map[uint64]*segment{}, words.Reader{}
	for _, p := range earlier {
		known[p.sum] = p.segment
	}
	scanner := bufio.NewScanner(io.NewSectionReader(text, start, text.Size()-start))
	scanner.Buffer(make([]byte, min(text.Size()-start+1, 2*longPiece)), largestPiece)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		n := cut(f.format, data)
		if n == 0 && atEOF {
			n = len(data)
		}
		if n == 0 {
			return 0, nil, nil
		}
		return n, data[:n], nil
	})
	for ctx.Err() == nil && scanner.Scan() {
		data := scanner.Bytes()
		p := piece{start: start, size: int64(len(data)), sum: xxhash.Sum64(data)}
		start += p.size
		if p.segment = known[p.sum]; p.segment == nil {
			p.segment = f.cache.load(p.sum)
		}
		if p.segment == nil {
			p.segment = newSegment(f.format, string(data), reader)
			if start < text.Size() { // the last piece changes with each append
				f.cache.save(p.sum, p.segment)
			}
		}
		pieces = append(pieces, p)
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s has an entry over the limit of %d MiB", f.path, largestPiece>>20)
	}
	return pieces, errors.Join(scanner.Err(), ctx.Err())
}

// standsIn reports whether a text still holds the piece, in the same place.
func (p piece) standsIn(text io.ReaderAt) bool {
	sum := xxhash.New()
	_, err := io.Copy(sum, io.NewSectionReader(text, p.start, p.size))
	return err == nil && sum.Sum64() == p.sum
}
