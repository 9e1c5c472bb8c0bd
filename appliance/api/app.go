package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// AppFolder is the workspace's folder that holds the apps.
const AppFolder = "living_ui"

// CheckApp is the tool that tries an app as a draft has it.
const CheckApp = "app_check"

// App is one of the owner's apps. All its texts but Name and Folder are untrusted.
type App struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Accent      string `json:"accent,omitempty"`
	// Folder is its path in the workspace.
	Folder string `json:"folder"`
	// Version is the number of the one that runs, or 0 if none does.
	Version int       `json:"version"`
	Updated time.Time `json:"updated,omitzero"`
	// Problem says why what is in the folder is not what runs.
	Problem string    `json:"problem,omitempty"`
	Wishes  []AppWish `json:"wishes"`
}

// AppWish is something that an app may do only if the owner grants it.
type AppWish struct {
	ID      string `json:"id"`
	Text    string `json:"text"`
	Granted bool   `json:"granted"`
}

// AppDetail is an app with its past, newest first.
type AppDetail struct {
	App
	Versions []AppVersion `json:"versions"`
	Edits    []AppEdit    `json:"edits"`
	Log      []AppLogLine `json:"log"`
}

// AppVersion is a state of an app's files that has run.
type AppVersion struct {
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	// Cause is the title of the task that made it, or what else did.
	Cause string `json:"cause"`
	// Backup says that the data is kept as it was when the next version came.
	Backup bool `json:"backup"`
}

// AppEdit is the changes to an app's data by one task, or by one action in its page.
type AppEdit struct {
	Author     string    `json:"author"`
	Operations []string  `json:"operations"`
	Time       time.Time `json:"time"`
	Rows       int       `json:"rows"`
}

// AppUndo counts the changes of rows that were taken back, and those that were left as someone had changed them again.
type AppUndo struct {
	Rows int `json:"rows"`
	Left int `json:"left"`
}

func (u AppUndo) String() string {
	text := fmt.Sprintf("Took back %d of the changes to rows.", u.Rows)
	if u.Left > 0 {
		text += fmt.Sprintf(" Left %d, as those values have been changed again since.", u.Left)
	}
	return text
}

// AppLogLine is something that an app printed, or that went wrong in it.
type AppLogLine struct {
	Time  time.Time `json:"time"`
	Text  string    `json:"text"`
	Error bool      `json:"error,omitempty"`
}

// AppRollback names the version to bring back, by default the one before.
type AppRollback struct {
	Version int `json:"version,omitempty"`
	// WithData also brings back the data as that version left it.
	WithData bool `json:"with_data,omitempty"`
}

// AppImport names a folder, an archive or a repository, and perhaps a name for the app.
type AppImport struct {
	Source string `json:"source"`
	Name   string `json:"name,omitempty"`
}

// AppGrant grants one of an app's wishes, or takes that back.
type AppGrant struct {
	Wish    string `json:"wish"`
	Granted bool   `json:"granted"`
}

// AppRemoval says where a removed app was saved, with its data.
type AppRemoval struct {
	Backup string `json:"backup"`
}

// AppEntrance is an address that logs a frame of the console in to an app.
type AppEntrance struct {
	URL string `json:"url"`
}

func appPath(name, verb string) string { return "/api/apps/" + url.PathEscape(name) + verb }

// Apps lists the apps, by name.
func (c *Client) Apps(ctx context.Context) ([]App, error) {
	return get[[]App](ctx, c.wire, "/api/apps")
}

// App returns one with its past.
func (c *Client) App(ctx context.Context, name string) (AppDetail, error) {
	return get[AppDetail](ctx, c.wire, appPath(name, ""))
}

// CallApp runs one of an app's operations for the owner.
func (c *Client) CallApp(ctx context.Context, name, operation string, args json.RawMessage) (json.RawMessage, error) {
	return post[json.RawMessage](ctx, c.wire, appPath(name, "/operations/"+url.PathEscape(operation)), args)
}

// RollBackApp brings back an earlier version.
func (c *Client) RollBackApp(ctx context.Context, name string, to AppRollback) (App, error) {
	return post[App](ctx, c.wire, appPath(name, "/rollback"), to)
}

// UndoInApp takes back an author's changes to an app's data, by default the latest's.
func (c *Client) UndoInApp(ctx context.Context, name, author string) (AppUndo, error) {
	return post[AppUndo](ctx, c.wire, appPath(name, "/undo?author="+url.QueryEscape(author)), nil)
}

// GrantApp grants a wish, or takes that back.
func (c *Client) GrantApp(ctx context.Context, name string, g AppGrant) (App, error) {
	return post[App](ctx, c.wire, appPath(name, "/grants"), g)
}

// ImportApp adds an app.
func (c *Client) ImportApp(ctx context.Context, from AppImport) (App, error) {
	return post[App](ctx, c.wire, "/api/apps", from)
}

// RemoveApp saves an app with its data, and removes it.
func (c *Client) RemoveApp(ctx context.Context, name string) (AppRemoval, error) {
	return post[AppRemoval](ctx, c.wire, appPath(name, "/remove"), nil)
}

// ExportApp returns a zip file that the caller must close.
func (c *Client) ExportApp(ctx context.Context, name string, withData bool) (io.ReadCloser, error) {
	return c.do(ctx, http.MethodGet, appPath(name, "/export?data="+strconv.FormatBool(withData)), nil)
}
