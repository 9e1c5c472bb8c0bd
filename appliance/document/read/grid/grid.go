// Package grid holds the cells of a sheet, and writes them as Markdown or as values.
package grid

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/factotum/factotum/appliance/document/read/mark"
	"github.com/factotum/factotum/internal/amount"
)

// HeaderRows is how many of the first rows the header is looked for in.
const HeaderRows = 10

// Cell is one that is not empty.
type Cell struct {
	Column int // from 0
	Text   string
	// Literal is the value in JSON, unless that is Text.
	Literal string
	Link    string
}

// Row is one that is not empty. Its cells are in order.
type Row struct {
	Number int // from 1
	Cells  []Cell
}

// Sheet is a table that is read when it is needed.
type Sheet struct {
	Name   string
	Hidden bool
	// Load may leave out the rows that a window cannot show.
	Load func(Window) (*Table, error)
}

// Table is the content of a sheet.
type Table struct {
	Rows []Row
	// End is the number of the last row, even if that was left out.
	End int
	// After is Markdown for what lies on the sheet besides cells.
	After string
	Notes []string
}

// Window is the part of a table to write.
type Window struct {
	First, Last int // the rows' numbers
	// Room is the characters after which no row is begun, and Limit the bytes at which writing is given up.
	Room, Limit int
	// Spaces keeps those at the ends of cells, which Markdown drops unless they are entities.
	Spaces bool
}

// columns returns the columns that hold anything.
func columns(rows []Row) (used []int) {
	var seen []bool
	for _, row := range rows {
		for _, c := range row.Cells {
			if c.Column >= len(seen) {
				seen = append(seen, make([]bool, c.Column+1-len(seen))...)
			}
			seen[c.Column] = true
		}
	}
	for column, is := range seen {
		if is {
			used = append(used, column)
		}
	}
	return used
}

// header returns the index of the header: lone cells above it are titles.
func (t *Table) header() int {
	return max(0, slices.IndexFunc(t.Rows[:min(len(t.Rows), HeaderRows)], func(r Row) bool { return len(r.Cells) > 1 }))
}

func (r Row) spread(into []string, used []int, spell func(Cell) string) []string {
	clear(into)
	at := 0
	for _, c := range r.Cells {
		for used[at] < c.Column {
			at++
		}
		into[at] = spell(c)
	}
	return into
}

func (c Cell) markdown() string { return mark.Link(mark.Text(c.Text), c.Link) }

func (c Cell) spaced() string { return mark.Link(mark.Spaced(mark.Text(c.Text)), c.Link) }

func (c Cell) json() string {
	if c.Literal != "" {
		return c.Literal
	}
	text, _ := json.Marshal(c.Text) // any string can be
	return string(text)
}

// Markdown writes rows under the table's header. next is the first that had no room, or 0.
func (t *Table) Markdown(w Window) (out []byte, next int) {
	if len(t.Rows) == 0 {
		return nil, 0
	}
	head := t.header()
	for _, title := range t.Rows[:head] {
		if title.Number >= w.First {
			out = append(out, mark.Paragraph(title.Cells[0].markdown())+"\n\n"...)
		}
	}
	used := columns(t.Rows[head:])
	cells, spell := make([]string, len(used)), Cell.markdown
	if w.Spaces {
		spell = Cell.spaced
	}
	out = append(mark.Row(out, t.Rows[head].spread(cells, used, spell), len(used)), mark.Rule(len(used))...)
	room, begun := w.Room-len(out), false
	for _, row := range t.Rows[head+1:] {
		if row.Number < w.First || row.Number > w.Last || len(out) > w.Limit {
			continue
		}
		before := len(out)
		out = mark.Row(out, row.spread(cells, used, spell), len(used))
		if room -= utf8.RuneCount(out[before:]); room < 0 && begun {
			return out[:before], row.Number
		}
		begun = true
	}
	return out, 0
}

// Values writes rows as a JSON list of lists, with any titles and the header.
func (t *Table) Values(w Window) []byte {
	head, used := t.header(), columns(t.Rows)
	cells, out := make([]string, len(used)), []byte{'['}
	for i, row := range t.Rows {
		if i != head && (row.Number < w.First || row.Number > w.Last) || len(out) > w.Limit {
			continue
		}
		for j, cell := range row.spread(cells, used, Cell.json) {
			if cell == "" {
				cells[j] = "null"
			}
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(out, "["+strings.Join(cells, ",")+"]"...)
	}
	return append(out, ']')
}

// Whereabouts tells what is needed to work out the cells' addresses, if they do not run on from A1.
func (t *Table) Whereabouts() string {
	if len(t.Rows) == 0 {
		return ""
	}
	rows := t.Rows[t.header():]
	numbers := make([]int, len(rows))
	for i, row := range rows {
		numbers[i] = row.Number
	}
	used := columns(rows)
	if numbers[len(rows)-1] == len(rows) && used[len(used)-1] == len(used)-1 {
		return ""
	}
	return fmt.Sprintf("the table is rows %s and columns %s; empty ones are left out", Spans(numbers, strconv.Itoa), Spans(used, Letters))
}

// Spans spells rising numbers as ranges.
func Spans(numbers []int, spell func(int) string) string {
	var spans []string
	for i := 0; i < len(numbers); i++ {
		first := i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		span := spell(numbers[first])
		if i > first {
			span += "-" + spell(numbers[i])
		}
		spans = append(spans, span)
	}
	return Some(spans)
}

// Some lists the first few of many things.
func Some(things []string) string { return amount.Some(things, 12) }

// Letters names a column, counted from 0.
func Letters(column int) string {
	if column < 26 {
		return string(rune('A' + column))
	}
	return Letters(column/26-1) + Letters(column%26)
}
