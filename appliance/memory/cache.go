package memory

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"

	"github.com/factotum/factotum/appliance/statefile"
)

// cacheVersion changes whenever the same text would give another segment.
const cacheVersion = 3

// cache is a folder with one file's segments, each named by the hash of its
// text. Whatever is missing from it or damaged is made again.
type cache string

func segmentName(sum uint64) string { return fmt.Sprintf("%d-%016x", cacheVersion, sum) }

func (c cache) load(sum uint64) *segment {
	data, err := statefile.Read(filepath.Join(string(c), segmentName(sum)), 16*largestPiece)
	end := len(data) - 8
	if err != nil || end < 0 || binary.LittleEndian.Uint64(data[end:]) != xxhash.Sum64(data[:end])^sum {
		return nil
	}
	var s segment
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&s) != nil {
		return nil
	}
	return &s
}

// save does not wait for the disk, since load notices a file that was cut short.
func (c cache) save(sum uint64, s *segment) {
	var data bytes.Buffer
	name := filepath.Join(string(c), segmentName(sum))
	err := errors.Join(gob.NewEncoder(&data).Encode(s), statefile.MakeDir(string(c)), os.RemoveAll(name))
	if err == nil {
		err = os.WriteFile(name, binary.LittleEndian.AppendUint64(data.Bytes(), xxhash.Sum64(data.Bytes())^sum), 0o600)
	}
	if err != nil {
		log.Printf("the memory index cannot be kept on disk: %v", err)
	}
}

// keepOnly removes the segments of text that the file no longer holds.
func (c cache) keepOnly(pieces []piece) {
	wanted := map[string]bool{}
	for _, p := range pieces {
		wanted[segmentName(p.sum)] = true
	}
	kept, _ := os.ReadDir(string(c)) // most files never need a folder
	for _, file := range kept {
		if !wanted[file.Name()] {
			_ = os.Remove(filepath.Join(string(c), file.Name())) // the next scan tries again
		}
	}
}
