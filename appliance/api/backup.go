package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"time"
)

// BackupMagic starts every backup.
const BackupMagic = "factotum-backup "

// BackupLock is all that it takes to write backups that a passphrase opens. It opens none.
type BackupLock struct {
	// Recipient is an age public key, and Key its private half, encrypted with the passphrase.
	Recipient string `json:"recipient"`
	Key       []byte `json:"key"`
}

// BackupOrder asks for an archive of the home.
type BackupOrder struct {
	Lock BackupLock `json:"lock"`
	// File is the absolute path at which the client will keep it, or "-" for none.
	File string `json:"file"`
}

// Backup describes an archive.
type Backup struct {
	File  string    `json:"file"`
	Time  time.Time `json:"time"`
	Files int       `json:"files"`
	Bytes int64     `json:"bytes"`
	// Gaps name the files that it lacks, or that kept changing as they were read.
	Gaps []string `json:"gaps,omitempty"`
}

// BackupPlan says how `serve` takes backups by itself.
type BackupPlan struct {
	// Folder is absolute.
	Folder string        `json:"folder"`
	Every  time.Duration `json:"every"`
	Keep   int           `json:"keep"`
}

// BackupSchedule sets a plan or, if it has no Folder, ends the one in force.
type BackupSchedule struct {
	BackupPlan
	Lock BackupLock `json:"lock"`
}

// Backups says how well the home is backed up.
type Backups struct {
	Last *Backup     `json:"last,omitempty"`
	Plan *BackupPlan `json:"plan,omitempty"`
	Next time.Time   `json:"next,omitzero"`
	// Failure is why the latest scheduled backup was not taken.
	Failure string `json:"failure,omitempty"`
}

// Restored says what a restore did.
type Restored struct {
	Home  string    `json:"home"`
	Taken time.Time `json:"taken"`
	Files int       `json:"files"`
	// Replaced is the folder that holds the home as it was, if it had anything.
	Replaced string `json:"replaced,omitempty"`
	// Notes tell what differs from the home that was backed up.
	Notes []string `json:"notes"`
}

// BackupEnd follows an archive, and says whether that is whole.
type BackupEnd struct {
	Backup Backup `json:"backup"`
	Error  *Error `json:"error,omitempty"`
}

// Backup writes an encrypted archive of the home. Once that is safe, tell KeptBackup.
func (c *Client) Backup(ctx context.Context, order BackupOrder, to io.Writer) (Backup, error) {
	resp, err := c.send(ctx, http.MethodPost, "/api/backups/archive", order)
	if err != nil {
		return Backup{}, err
	}
	defer resp.Body.Close()
	_, params, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")) // with no boundary, there is no part
	parts, end := multipart.NewReader(resp.Body, params["boundary"]), BackupEnd{}
	for _, take := range []func(io.Reader) error{
		func(archive io.Reader) error { _, err := io.Copy(to, archive); return err },
		func(text io.Reader) error { return json.NewDecoder(text).Decode(&end) },
	} {
		part, err := parts.NextRawPart()
		if err == nil {
			err = take(part)
		}
		if err != nil {
			return Backup{}, fmt.Errorf("the backup broke off: %w", err)
		}
	}
	if end.Error != nil {
		return Backup{}, end.Error
	}
	return end.Backup, nil
}

// KeptBackup has a backup count as the latest.
func (c *Client) KeptBackup(ctx context.Context, b Backup) (Backups, error) {
	return post[Backups](ctx, c.wire, "/api/backups/kept", b)
}

// Backups returns the latest backup, and the plan for more.
func (c *Client) Backups(ctx context.Context) (Backups, error) {
	return get[Backups](ctx, c.wire, "/api/backups")
}

// ScheduleBackups sets or ends the plan.
func (c *Client) ScheduleBackups(ctx context.Context, s BackupSchedule) (Backups, error) {
	return post[Backups](ctx, c.wire, "/api/backups/schedule", s)
}
