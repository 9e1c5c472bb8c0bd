package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
)

// origin stands in for a host name: every transport leads to the broker.
const origin = "http://broker"

// wire carries JSON to the broker and back.
type wire struct{ transport http.RoundTripper }

// do returns the body of a successful response, or the broker's *Error.
func (w wire) do(ctx context.Context, method, path string, in any) (io.ReadCloser, error) {
	resp, err := w.send(ctx, method, path, in)
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}

// send is do for a caller that needs the headers too.
func (w wire) send(ctx context.Context, method, path string, in any) (*http.Response, error) {
	body, raw := in.(io.Reader)
	if in != nil && !raw {
		data, err := json.Marshal(in)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(data)
	}
	req, err := http.NewRequestWithContext(ctx, method, origin+path, body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := w.transport.RoundTrip(req)
	if err != nil {
		return nil, lost(method, err)
	}
	if resp.StatusCode == http.StatusOK {
		return resp, nil
	}
	defer resp.Body.Close()
	failure := &Error{Status: resp.StatusCode}
	if err := json.NewDecoder(resp.Body).Decode(failure); err != nil {
		return nil, fmt.Errorf("the broker answered %s", resp.Status)
	}
	return nil, failure
}

func get[T any](ctx context.Context, w wire, path string) (T, error) {
	return first(stream[T](ctx, w, http.MethodGet, path, nil))
}

func post[T any](ctx context.Context, w wire, path string, in any) (T, error) {
	return first(stream[T](ctx, w, http.MethodPost, path, in))
}

func first[T any](values iter.Seq2[T, error]) (value T, err error) {
	for value, err = range values {
		return value, err
	}
	return value, lost("", io.ErrUnexpectedEOF)
}

// stream yields each JSON value of a response as it arrives.
func stream[T any](ctx context.Context, w wire, method, path string, in any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		body, err := w.do(ctx, method, path, in)
		if err != nil {
			yield(none, err)
			return
		}
		defer body.Close()
		for values := json.NewDecoder(body); ; {
			var value T
			err := values.Decode(&value)
			if errors.Is(err, io.EOF) || !yield(value, lost(method, err)) || err != nil {
				return
			}
		}
	}
}
