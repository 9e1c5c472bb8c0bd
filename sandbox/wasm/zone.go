package wasm

import (
	"bytes"
	"encoding/binary"
	"slices"
	"syscall"
	"time"
	_ "time/tzdata" // for hosts that have no zone files

	"github.com/factotum/factotum/sandbox/wasm/wire"
)

// lastZoneYear is the year up to which changes of the clock are listed.
const lastZoneYear = 2200

// zone describes a time zone, or with no name the owner's.
func zone(name string) wire.Reply {
	location := time.Local
	if name != "" {
		var err error
		if location, err = time.LoadLocation(name); err != nil {
			return wire.Reply{Errno: uint16(syscall.ENOENT)}
		}
	}
	return wire.Reply{Data: tzif(location)}
}

// localTime is a "local time type record" of RFC 8536.
type localTime struct {
	Offset int32
	DST    bool
	Name   uint8 // an index into the names
}

// tzif writes a location in the format of RFC 8536, which Go can only read.
func tzif(location *time.Location) []byte {
	var (
		changes      []int64
		kinds, names []byte // kinds[i+1] is in force from changes[i]
		records      []localTime
	)
	for t := (time.Time{}).In(location); t.Year() <= lastZoneYear; {
		name, offset := t.Zone()
		if !bytes.Contains(names, []byte(name+"\x00")) {
			names = append(names, name+"\x00"...)
		}
		record := localTime{int32(offset), t.IsDST(), uint8(bytes.Index(names, []byte(name+"\x00")))}
		if !slices.Contains(records, record) {
			records = append(records, record)
		}
		if kind := byte(slices.Index(records, record)); len(kinds) == 0 {
			kinds = append(kinds, kind)
		} else if kind != kinds[len(kinds)-1] {
			changes, kinds = append(changes, t.Unix()), append(kinds, kind)
		}
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(t) { // Go ends a leap year's last period a day early
			end = t.Add(24 * time.Hour)
		}
		t = end
	}
	var out bytes.Buffer
	magic := [20]byte{'T', 'Z', 'i', 'f', '2'}
	for _, part := range []any{
		magic, [6]uint32{4: 1, 5: 1}, localTime{}, byte(0), // the empty block for readers of version 1
		magic, [6]uint32{3: uint32(len(changes)), 4: uint32(len(records)), 5: uint32(len(names))},
		changes, kinds[1:], records, names, []byte("\n\n"),
	} {
		_ = binary.Write(&out, binary.BigEndian, part) // each has a fixed size
	}
	return out.Bytes()
}
