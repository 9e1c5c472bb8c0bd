package repository

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const mostPacks, mostDeltas = 64, 64

// objects reads small objects. go-git's own storage is not used, since it
// bounds neither an object's size nor a chain of deltas.
type objects struct {
	Repository
	packs  []pack
	listed bool
}

type pack struct {
	index   *idxfile.MemoryIndex
	file    *os.File
	scanner *packfile.Scanner
}

func (o *objects) close() {
	for _, p := range o.packs {
		_ = p.file.Close() // only read
	}
}

// get returns an object only if it has the hash that it is stored under.
func (o *objects) get(hash plumbing.Hash) (kind plumbing.ObjectType, data []byte, err error) {
	err = plumbing.ErrObjectNotFound
	for _, p := range o.allPacks() {
		if offset, missing := p.index.FindOffset(hash); missing == nil {
			kind, data, err = o.packed(p, offset, mostDeltas)
			break
		}
	}
	if err != nil {
		kind, data, err = o.loose(hash.String())
	}
	if err == nil && plumbing.ComputeHash(kind, data) != hash {
		err = packfile.ErrInvalidObject
	}
	return kind, data, err
}

func (o *objects) loose(hash string) (plumbing.ObjectType, []byte, error) {
	f, _, err := o.open(o.git("objects/"+hash[:2]+"/"+hash[2:]), mostSmall)
	if err != nil {
		return 0, nil, err
	}
	defer f.Close()
	unpacked, err := zlib.NewReader(bufio.NewReader(f))
	if err != nil {
		return 0, nil, err
	}
	data, err := io.ReadAll(io.LimitReader(unpacked, mostSmall))
	header, data, _ := bytes.Cut(data, []byte{0})
	name, _, _ := strings.Cut(string(header), " ")
	kind, invalid := plumbing.ParseObjectType(name)
	return kind, data, errors.Join(err, invalid, o.Budget.spend(int64(len(data))))
}

func (o *objects) allPacks() []pack {
	if o.listed {
		return o.packs
	}
	o.listed = true
	entries, _ := o.List(o.git("objects/pack")) // there need not be any
	for _, e := range entries {
		if name, ok := strings.CutSuffix(e.Name(), ".idx"); ok && len(o.packs) < mostPacks {
			if p, err := o.openPack(o.git("objects/pack/" + name)); err == nil {
				o.packs = append(o.packs, p)
			}
		}
	}
	return o.packs
}

func (o *objects) openPack(name string) (p pack, err error) {
	f, _, err := o.open(name+".idx", mostTable)
	if err != nil {
		return p, err
	}
	defer f.Close()
	p.index = idxfile.NewMemoryIndex()
	// Given a file, the decoder checks its counts against the size before it allocates.
	if err := idxfile.NewDecoder(f).Decode(p.index); err != nil {
		return p, err
	}
	if p.file, err = o.Open(name + ".pack"); err == nil {
		p.scanner = packfile.NewScanner(metered{p.file, o.Budget})
	}
	return p, err
}

// metered counts what is read, since a stream can go on long and unpack to nothing.
type metered struct {
	io.ReadSeeker
	budget *Budget
}

func (m metered) Read(data []byte) (int, error) {
	if err := m.budget.spend(int64(len(data))); err != nil {
		return 0, err
	}
	return m.ReadSeeker.Read(data)
}

func (o *objects) packed(p pack, offset int64, deltas int) (plumbing.ObjectType, []byte, error) {
	header, err := p.scanner.SeekObjectHeader(offset)
	if err != nil {
		return 0, nil, err
	}
	if header.Length < 0 || header.Length > mostSmall || deltas == 0 || o.Budget.spend(header.Length) != nil {
		return 0, nil, errTooLarge
	}
	var data bytes.Buffer
	if _, _, err := p.scanner.NextObject(&data); err != nil || !header.Type.IsDelta() {
		return header.Type, data.Bytes(), err
	}
	if offset = header.OffsetReference; header.Type == plumbing.REFDeltaObject {
		if offset, err = p.index.FindOffset(header.Reference); err != nil {
			return 0, nil, err
		}
	}
	// A delta starts with the sizes of its base and of its result.
	sizes := bytes.NewReader(data.Bytes())
	_, err1 := binary.ReadUvarint(sizes)
	size, err2 := binary.ReadUvarint(sizes)
	if err1 != nil || err2 != nil || size > mostSmall || o.Budget.spend(int64(size)) != nil {
		return 0, nil, errTooLarge
	}
	kind, base, err := o.packed(p, offset, deltas-1)
	if err != nil {
		return 0, nil, err
	}
	patched, err := packfile.PatchDelta(base, data.Bytes())
	return kind, patched, err
}

// Commit is what a review shows of one.
type Commit struct {
	Hash, Author, Subject string

	parents []string
	time    int64
}

// parseCommit takes the place of go-git's, whose package would bring OpenPGP
// into the start of every command.
func parseCommit(hash string, data []byte) *Commit {
	const mostParents, mostText = 64, 200
	short := func(text string) string {
		return strings.ToValidUTF8(strings.Clone(text[:min(len(text), mostText)]), "")
	}
	header, message, _ := strings.Cut(string(data), "\n\n")
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	c := &Commit{Hash: hash, Subject: short(strings.TrimSpace(subject))}
	for line := range strings.SplitSeq(header, "\n") {
		switch field, value, _ := strings.Cut(line, " "); {
		case field == "parent" && len(c.parents) < mostParents && plumbing.IsHash(value) && !slices.Contains(c.parents, value):
			c.parents = append(c.parents, strings.Clone(value))
		case field == "author" && c.Author == "":
			c.Author = short(value[:strings.IndexByte(value, '>')+1])
		case field == "committer":
			_, when, _ := strings.Cut(value, "> ")
			when, _, _ = strings.Cut(when, " ")
			c.time, _ = strconv.ParseInt(when, 10, 64) // it only orders the walk
		}
	}
	return c
}
