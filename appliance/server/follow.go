package server

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/broker"
)

// linger is how long events wait for others to share their write. A short
// script's whole response then takes one.
const linger = 2 * time.Millisecond

func whileRunning(s api.Status) bool { return s == api.Running }
func forever(api.Status) bool        { return true }

// follow serves a stream's events, one a line, for as long as its task's status
// is worth following.
func follow(goOn func(api.Status) bool, open func(*http.Request) (*broker.Stream, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		stream, err := open(r)
		if err != nil {
			refuse(w, err)
			return
		}
		defer stream.Close()
		w.Header().Set("Content-Type", "application/x-ndjson")
		lines := json.NewEncoder(w)
		for status := api.Running; goOn(status); {
			select {
			case <-r.Context().Done():
				return
			case <-stream.Ready():
			}
			select {
			case <-stream.Settled():
			case <-time.After(linger):
			}
			if status, err = relay(stream, lines, status); err == nil && goOn(status) {
				err = http.NewResponseController(w).Flush()
			}
			if err != nil {
				panic(http.ErrAbortHandler) // so that the client does not take this for the end
			}
		}
	}
}

// relay writes the events that are ready, and returns the latest status.
func relay(stream *broker.Stream, lines *json.Encoder, status api.Status) (api.Status, error) {
	events, err := stream.Take()
	for _, event := range events {
		if event.Task != nil {
			status = event.Task.Status
		}
		if err := lines.Encode(event); err != nil {
			return status, err
		}
	}
	return status, err
}
