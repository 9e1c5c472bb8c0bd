package swap

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/factotum/factotum/appliance/statefile"
)

// journal is all that recovery needs to know of a swap.
type journal struct {
	token  string // sets its temporary names apart
	record string // exists once the swap has taken effect
	moves  []Move
}

// nameTemporaries puts each in the nearest folder that the swap leaves in
// place, which is on the same file system as the path.
func (j journal) nameTemporaries() {
	changing := map[string]bool{}
	for i, m := range j.moves {
		changing[m.Path] = !m.chmods()
		dir := path.Dir(m.Path)
		for changing[dir] {
			dir = path.Dir(dir)
		}
		name := path.Join(dir, fmt.Sprintf("%s%s-%d", Prefix, j.token, i))
		j.moves[i].fresh, j.moves[i].aside = name+".new", name+".old"
	}
}

func (j journal) freshFiles() (names []string) {
	for _, m := range j.moves {
		if m.New.IsFile() {
			names = append(names, m.fresh)
		}
	}
	return names
}

// folders lists those whose entries or mode the swap changes.
func (j journal) folders() []string {
	set := map[string]bool{}
	for _, m := range j.moves {
		set[path.Dir(m.Path)] = true
		if m.New.IsDir() {
			set[m.Path] = true
		}
	}
	return slices.Collect(maps.Keys(set))
}

func (j journal) write(name string) error {
	return WriteMoves(name, j.token+" "+j.record, j.moves)
}

func readJournal(name string) (journal, error) {
	title, moves, err := ReadMoves(name)
	j := journal{moves: moves}
	j.token, j.record, _ = strings.Cut(title, " ")
	j.nameTemporaries()
	return j, err
}

// WriteMoves stores a title and a list of moves, durably. It quotes as Go
// does, since JSON cannot hold a file name that is not UTF-8.
func WriteMoves(name, title string, moves []Move) error {
	data := fmt.Appendf(nil, "%q\n", title)
	for _, m := range moves {
		data = fmt.Appendf(data, "%q %v %v\n", m.Path, m.Old, m.New)
	}
	return statefile.Write(name, data)
}

// ReadMoves returns what WriteMoves stored.
func ReadMoves(name string) (title string, moves []Move, err error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return "", nil, err
	}
	first, rest, _ := strings.Cut(string(data), "\n")
	if _, err := fmt.Sscanf(first, "%q", &title); err != nil {
		return "", nil, fmt.Errorf("%s is damaged in line 1: %w", name, err)
	}
	for line := range strings.Lines(rest) {
		var m Move
		if _, err := fmt.Sscanf(line, "%q %v %v", &m.Path, &m.Old, &m.New); err != nil {
			return "", nil, fmt.Errorf("%s is damaged in line %d: %w", name, len(moves)+2, err)
		}
		moves = append(moves, m)
	}
	return title, moves, nil
}
