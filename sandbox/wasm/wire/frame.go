package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/fxamacker/cbor/v2"
)

const headerSize = 4

// ErrMalformed says that the other side did not keep to the protocol.
var ErrMalformed = errors.New("malformed message")

// Frame encodes a Job, a Request or a Reply behind its length.
func Frame(message any) []byte {
	buffer := bytes.NewBuffer(make([]byte, headerSize, 128))
	if err := cbor.MarshalToBuffer(message, buffer); err != nil {
		panic(err) // every value of these types has an encoding
	}
	frame := buffer.Bytes()
	binary.LittleEndian.PutUint32(frame, uint32(len(frame)-headerSize))
	return frame
}

// Reader reads frames.
type Reader struct {
	in      *bufio.Reader
	limit   uint32
	decoder cbor.DecMode
}

// NewReader returns a reader that refuses frames of more than limit bytes.
func NewReader(in io.Reader, limit uint32) *Reader {
	// File names need not be UTF-8, and a folder may be of any size.
	decoder, err := cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32}.DecMode()
	if err != nil {
		panic(err) // the options are constant
	}
	return &Reader{in: bufio.NewReaderSize(in, Chunk), limit: limit, decoder: decoder}
}

// Read decodes the next frame into message.
func (r *Reader) Read(message any) error {
	var header [headerSize]byte
	if _, err := io.ReadFull(r.in, header[:]); err != nil {
		return err
	}
	size := binary.LittleEndian.Uint32(header[:])
	if size > r.limit {
		return fmt.Errorf("%w: %d bytes long", ErrMalformed, size)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r.in, body); err != nil {
		return err
	}
	if err := r.decoder.Unmarshal(body, message); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}

// More reports whether part of another frame has already arrived.
func (r *Reader) More() bool { return r.in.Buffered() > 0 }
