package wire

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"testing"
	"testing/iotest"
)

var samples = []Request{
	{Op: Ready},
	{Op: Call, Name: "echo", Data: []byte(`{"a":1}`)},
	{Op: Rename, Name: "not UTF-8: \xff", Other: "é"},
	{Op: Chtimes, Name: "a", Times: [2]int64{-1, 1 << 62}},
	{Op: End, Number: 3, Fault: Crashed},
}

func TestFramesSurviveArrivingInPieces(t *testing.T) {
	var stream []byte
	for _, request := range samples {
		stream = append(stream, Frame(request)...)
	}
	in := NewReader(iotest.OneByteReader(bytes.NewReader(stream)), MaxRequest)
	for _, want := range samples {
		var got Request
		if err := in.Read(&got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; wanted %+v", got, err, want)
		}
	}
}

func TestOversizedFrameIsRefusedUnread(t *testing.T) {
	if err := NewReader(bytes.NewReader([]byte{0xff, 0xff, 0xff, 0xff}), MaxRequest).Read(new(Request)); !errors.Is(err, ErrMalformed) {
		t.Error(err)
	}
}

// FuzzRead holds that any bytes are cut short, malformed, or a request that survives being sent again.
func FuzzRead(f *testing.F) {
	for _, request := range samples {
		f.Add(Frame(request))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		var request, again Request
		err := NewReader(bytes.NewReader(stream), Chunk).Read(&request)
		if errors.Is(err, ErrMalformed) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return
		}
		err = errors.Join(err, NewReader(bytes.NewReader(Frame(request)), MaxRequest).Read(&again))
		if err != nil || !reflect.DeepEqual(request, again) {
			t.Errorf("%+v became %+v: %v", request, again, err)
		}
	})
}
