package api

import (
	"errors"
	"io"
	"net/http"
	"syscall"
)

// lostError says that the broker went away in the middle of a request.
type lostError struct {
	error
	method string
}

func (e lostError) Unwrap() error { return e.error }

func (e lostError) Error() string {
	if e.method == http.MethodGet {
		return "the broker stopped before it had answered; try again"
	}
	return "the broker stopped before it had answered, and may or may not have acted; " +
		"look before you try again, as with `factotum tasks list` or `factotum approvals list`"
}

// lost puts a broken connection in words, and leaves any other error as it is.
func lost(method string, err error) error {
	for _, broken := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(err, broken) {
			return lostError{err, method}
		}
	}
	return err
}
