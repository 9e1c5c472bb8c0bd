package proxy

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/factotum/factotum/appliance/policy"
)

const (
	maxRefs                   = 500
	readCommits, shownCommits = 1000, 50
	maxCommit                 = 32 << 10
)

var pushLine = regexp.MustCompile(`^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) (refs/[^\s\x00]+)(\x00[ -~]*)?\n?$`)

// update moves a ref from base to head. All zeros stand for no commit.
type update struct{ base, head, ref string }

// describePush says which refs a push moves from where to where, with the commits that it brings.
func describePush(a *policy.Action, content io.Reader, size int64) bool {
	updates, options, ok := readUpdates(pktline.NewScanner(content))
	if !ok {
		return false
	}
	brought := readPack(content)
	lines := []string{strings.TrimSuffix(a.URL.String(), "/git-receive-pack")}
	var names []string
	for _, u := range updates {
		name, change := strings.TrimPrefix(u.ref, "refs/heads/"), "from "+u.base+" to "+u.head
		switch {
		case strings.Trim(u.head, "0") == "":
			name, change = "the deletion of "+name, "deleted, from "+u.base
		case strings.Trim(u.base, "0") == "":
			change = "new, at " + u.head
		case !brought.leads(u.head, u.base):
			name, change = name+" (perhaps forced)", change+"\n  What is sent does not build on the old commit, so the server may lose commits."
		}
		names, lines = append(names, name), append(lines, u.ref+": "+change)
	}
	if len(options) > 0 {
		lines = append(lines, fmt.Sprintf("with the options %q", options))
	}
	a.Summary = fmt.Sprintf("Push %s to %s", strings.Join(names, ", "), a.Repository)
	a.Preview = strings.Join(slices.Concat(lines, []string{""}, brought.subjects, []string{fmt.Sprintf("%d objects, %d bytes in all", brought.objects, size)}), "\n")
	return true
}

func readUpdates(lines *pktline.Scanner) (updates []update, options []string, ok bool) {
	hasOptions := false
	for lines.Scan() && len(lines.Bytes()) > 0 {
		if bytes.HasPrefix(lines.Bytes(), []byte("shallow ")) {
			continue
		}
		parts := pushLine.FindStringSubmatch(string(lines.Bytes()))
		if parts == nil || len(updates) == maxRefs {
			return nil, nil, false
		}
		updates, hasOptions = append(updates, update{parts[1], parts[2], parts[3]}), hasOptions || strings.Contains(parts[4], "push-options")
	}
	for hasOptions && lines.Scan() && len(lines.Bytes()) > 0 {
		options = append(options, string(lines.Bytes()))
	}
	return updates, options, lines.Err() == nil && len(updates) > 0 && len(options) <= maxRefs
}

// pack is what can be read of the commits at a pack's start, which is where git puts them.
type pack struct {
	objects  uint32
	subjects []string
	parents  map[string][]string
}

func readPack(content io.Reader) pack {
	p, byOffset := pack{parents: map[string][]string{}}, map[int64][]byte{}
	objects := packfile.NewScanner(content)
	_, p.objects, _ = objects.Header() // a deletion has no pack
	for range min(p.objects, readCommits) {
		offset, commit := nextCommit(objects, byOffset)
		if commit == nil {
			break
		}
		byOffset[offset] = commit
		hash := plumbing.ComputeHash(plumbing.CommitObject, commit).String()
		head, message, _ := strings.Cut(string(commit), "\n\n")
		// Git takes for parents only the lines that follow the tree.
		for _, line := range strings.Split(head, "\n")[1:] {
			parent, ok := strings.CutPrefix(line, "parent ")
			if !ok {
				break
			}
			p.parents[hash] = append(p.parents[hash], parent)
		}
		subject, _, _ := strings.Cut(message, "\n")
		p.subjects = append(p.subjects, fmt.Sprintf("%.12s %.200s", hash, subject))
	}
	if extra := len(p.subjects) - shownCommits; extra > 0 {
		p.subjects = append(p.subjects[:shownCommits], fmt.Sprintf("and at least %d more commits", extra))
	}
	return p
}

// nextCommit returns nil at the first object that is not a commit, or a change to one already read.
func nextCommit(objects *packfile.Scanner, earlier map[int64][]byte) (int64, []byte) {
	header, err := objects.NextObjectHeader()
	if err != nil || header.Length > maxCommit {
		return 0, nil
	}
	var data bytes.Buffer
	_, _, err = objects.NextObject(&data)
	switch base := earlier[header.OffsetReference]; {
	case err != nil:
	case header.Type == plumbing.CommitObject:
		return header.Offset, data.Bytes()
	case header.Type == plumbing.OFSDeltaObject && base != nil && deltaSize(data.Bytes()) <= maxCommit:
		commit, _ := packfile.PatchDelta(base, data.Bytes())
		return header.Offset, commit
	}
	return 0, nil
}

// deltaSize returns the size that a delta says its result has.
func deltaSize(delta []byte) uint64 {
	_, n := binary.Uvarint(delta) // that of its base
	size, _ := binary.Uvarint(delta[max(n, 0):])
	return size
}

// leads reports whether the pack shows a commit to descend from another.
func (p pack) leads(head, base string) bool {
	seen := map[string]bool{}
	for queue := []string{head}; len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]], queue = true, append(queue, p.parents[queue[0]]...)
		}
	}
	return seen[base]
}
