package server

import (
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"time"

	"github.com/factotum/factotum/appliance/api"
)

func (o Owner) backupRoutes(mux *http.ServeMux) {
	type request = *http.Request
	mux.Handle("GET /api/backups", answer(func(request) (api.Backups, error) { return o.Backups.Status(), nil }))
	mux.Handle("POST /api/backups/kept", answer(withBody(func(_ request, b api.Backup) (api.Backups, error) { return o.Backups.Kept(b) })))
	mux.Handle("POST /api/backups/schedule", answer(withBody(func(_ request, s api.BackupSchedule) (api.Backups, error) { return o.Backups.Schedule(s) })))
	mux.HandleFunc("POST /api/backups/archive", func(w http.ResponseWriter, r request) {
		if order, err := withBody(func(_ request, order api.BackupOrder) (api.BackupOrder, error) { return order, o.Backups.Check(order) })(r); err != nil {
			refuse(w, err)
		} else {
			o.sendBackup(w, r, order)
		}
	})
}

// sendBackup answers in two parts: the archive, and what came of writing it.
func (o Owner) sendBackup(w http.ResponseWriter, r *http.Request, order api.BackupOrder) {
	deadlines := http.NewResponseController(w)
	defer deadlines.SetWriteDeadline(time.Time{}) //nolint:errcheck // as below
	parts := multipart.NewWriter(impatient{w, deadlines})
	defer parts.Close()
	w.Header().Set("Content-Type", "multipart/mixed; boundary="+parts.Boundary())
	var end api.BackupEnd
	part, err := parts.CreatePart(map[string][]string{"Content-Type": {"application/octet-stream"}})
	if err == nil {
		end.Backup, err = o.Backups.Write(r.Context(), order, part)
	}
	if err != nil {
		end.Error = &api.Error{Message: "no backup was taken: " + err.Error()}
	}
	if part, err = parts.CreatePart(map[string][]string{"Content-Type": {"application/json"}}); err == nil {
		_ = json.NewEncoder(part).Encode(end) // only a client that left can fail this
	}
}

// impatient gives up on a client that has stopped reading, for which applies or other backups may be waiting.
type impatient struct {
	io.Writer
	deadlines *http.ResponseController
}

func (w impatient) Write(p []byte) (int, error) {
	_ = w.deadlines.SetWriteDeadline(time.Now().Add(2 * time.Minute)) // the write fails too if the connection has
	return w.Writer.Write(p)
}
