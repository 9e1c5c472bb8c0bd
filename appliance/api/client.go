package api

import (
	"context"
	"io"
	"iter"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
)

// Client acts for the owner.
type Client struct{ wire }

// NewClient returns a client that reaches the broker through transport.
func NewClient(transport http.RoundTripper) *Client {
	return &Client{wire{transport}}
}

// Forward returns a handler that passes requests on to the broker as they are.
func (c *Client) Forward(failed func(http.ResponseWriter, *http.Request, error)) http.Handler {
	return &httputil.ReverseProxy{Transport: c.transport, ErrorHandler: failed, FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(origin, "://")
		r.Out.Header = http.Header{"Content-Type": r.In.Header["Content-Type"]}
	}}
}

// Events is a stream of a conversation's events. An error ends it.
type Events = iter.Seq2[Event, error]

// Send passes on a message. Its events last until the task stops running; the
// first one acknowledges that the message is on disk. Like Exec and Answer, it
// acts when the events are first read, and leaving early stops nothing.
func (c *Client) Send(ctx context.Context, m Message) Events {
	return stream[Event](ctx, c.wire, http.MethodPost, "/api/messages", m)
}

// Exec runs a program as a task. Its events last until the task stops running.
func (c *Client) Exec(ctx context.Context, e Exec) Events {
	return stream[Event](ctx, c.wire, http.MethodPost, "/api/exec", e)
}

// Answer settles a request. Its events last until the task stops running.
func (c *Client) Answer(ctx context.Context, a Answer) Events {
	return stream[Event](ctx, c.wire, http.MethodPost, "/api/answers", a)
}

// Input supplies the standard input of an exec task that wants it.
func (c *Client) Input(ctx context.Context, task string, input io.Reader) error {
	_, err := post[struct{}](ctx, c.wire, "/api/tasks/"+url.PathEscape(task)+"/input", input)
	return err
}

// Follow streams a conversation's steps after the given one, then its task,
// then all that happens until ctx ends.
func (c *Client) Follow(ctx context.Context, conversation string, after int) Events {
	path := "/api/conversations/" + url.PathEscape(conversation) + "/events?after=" + strconv.Itoa(after)
	return stream[Event](ctx, c.wire, http.MethodGet, path, nil)
}

// Conversations lists the latest conversations, newest first.
func (c *Client) Conversations(ctx context.Context, limit int) ([]Conversation, error) {
	return get[[]Conversation](ctx, c.wire, "/api/conversations?limit="+strconv.Itoa(limit))
}

// Requests lists what waits for the owner, oldest first.
func (c *Client) Requests(ctx context.Context) ([]Request, error) {
	return get[[]Request](ctx, c.wire, "/api/requests")
}

// Tasks lists the latest tasks, newest first. A limit of 0 means all.
func (c *Client) Tasks(ctx context.Context, limit int) ([]Task, error) {
	return get[[]Task](ctx, c.wire, "/api/tasks?limit="+strconv.Itoa(limit))
}

// Task returns a task and its steps.
func (c *Client) Task(ctx context.Context, id string) (TaskDetail, error) {
	return get[TaskDetail](ctx, c.wire, "/api/tasks/"+url.PathEscape(id))
}

// Accept closes a delivered task.
func (c *Client) Accept(ctx context.Context, id string) (Task, error) {
	return post[Task](ctx, c.wire, "/api/tasks/"+url.PathEscape(id)+"/accept", nil)
}

// Stop ends a task's turn. If its draft changed, the review follows.
func (c *Client) Stop(ctx context.Context, id string) (Task, error) {
	return post[Task](ctx, c.wire, "/api/tasks/"+url.PathEscape(id)+"/stop", nil)
}

// Abort ends a task and discards its draft.
func (c *Client) Abort(ctx context.Context, id string) (Task, error) {
	return post[Task](ctx, c.wire, "/api/tasks/"+url.PathEscape(id)+"/abort", nil)
}

// Undo takes back a task's applied draft or, with no id, the latest one.
func (c *Client) Undo(ctx context.Context, id string) (Task, error) {
	return post[Task](ctx, c.wire, "/api/undo?task="+url.QueryEscape(id), nil)
}

// Grants lists the standing approvals.
func (c *Client) Grants(ctx context.Context) ([]Grant, error) {
	return get[[]Grant](ctx, c.wire, "/api/grants")
}

// Revoke ends a grant.
func (c *Client) Revoke(ctx context.Context, id string) (Grant, error) {
	return post[Grant](ctx, c.wire, "/api/grants/"+url.PathEscape(id)+"/revoke", nil)
}

// VerifyAudit checks the audit log's chain.
func (c *Client) VerifyAudit(ctx context.Context) (AuditReport, error) {
	return get[AuditReport](ctx, c.wire, "/api/audit/report")
}

// Setup returns the provider, the presets and the settings shown at first run.
func (c *Client) Setup(ctx context.Context) (Setup, error) {
	return get[Setup](ctx, c.wire, "/api/setup")
}

// SetProvider chooses the model endpoint and stores its key.
func (c *Client) SetProvider(ctx context.Context, p ProviderChange) (Provider, error) {
	return post[Provider](ctx, c.wire, "/api/provider", p)
}

// Doctor checks each part by using it.
func (c *Client) Doctor(ctx context.Context) ([]Check, error) {
	return post[[]Check](ctx, c.wire, "/api/doctor", nil)
}

// Info describes the broker.
func (c *Client) Info(ctx context.Context) (Info, error) {
	return get[Info](ctx, c.wire, "/api/info")
}

// Retire asks a background broker to exit, so that another can take its place.
func (c *Client) Retire(ctx context.Context) (Info, error) {
	return post[Info](ctx, c.wire, "/api/retire", nil)
}

// LoginLink returns a new one-time link to the console, which needs `serve`.
func (c *Client) LoginLink(ctx context.Context) (string, error) {
	return post[string](ctx, c.wire, "/api/login-link", nil)
}
