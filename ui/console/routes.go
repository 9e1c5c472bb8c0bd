package console

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/factotum/factotum/appliance/api"
)

const maxBody = 8 << 20

// route serves the broker's own API, but for what a page needs in another form.
func (c *Console) route(g *echo.Group) {
	g.GET("/overview", asking(c.overview))
	g.GET("/conversations/:id/events", c.follow)
	g.GET("/conversations/:id/steps", c.excerpt)
	g.POST("/messages", telling(acknowledged(c.client.Send)))
	g.POST("/answers", telling(acknowledged(c.client.Answer)))
	g.POST("/markdown", telling(func(_ context.Context, text string) (string, error) { return c.markdown.render(text), nil }))
	g.Any("/*", c.forward)
}

// commandsOnly are the routes of the broker that no page needs. A backup would give a page every key.
var commandsOnly = []string{"/api/exec", "/api/retire", "/api/login-link", "/api/backups/archive", "/api/backups/kept", "/api/backups/schedule"}

func (c *Console) forward(e echo.Context) (err error) {
	if slices.Contains(commandsOnly, path.Clean(e.Request().URL.Path)) {
		return echo.ErrNotFound
	}
	c.client.Forward(func(_ http.ResponseWriter, _ *http.Request, failed error) { err = failed }).ServeHTTP(e.Response(), e.Request())
	return err
}

// asking serves a call that takes nothing.
func asking[Out any](call func(context.Context) (Out, error)) echo.HandlerFunc {
	return func(e echo.Context) error {
		out, err := call(e.Request().Context())
		if err != nil {
			return err
		}
		return e.JSON(http.StatusOK, out)
	}
}

// telling serves a call whose argument is the request's body.
func telling[In, Out any](call func(context.Context, In) (Out, error)) echo.HandlerFunc {
	return func(e echo.Context) error {
		var in In
		if err := json.NewDecoder(http.MaxBytesReader(e.Response(), e.Request().Body, maxBody)).Decode(&in); err != nil {
			return api.BadInput("the request must be JSON of at most %d MiB: %v", maxBody>>20, err)
		}
		return asking(func(ctx context.Context) (Out, error) { return call(ctx, in) })(e)
	}
}

// acknowledged returns as soon as the broker has an action on disk. The page
// learns the rest by following the conversation.
func acknowledged[In any](act func(context.Context, In) api.Events) func(context.Context, In) (*api.Task, error) {
	return func(ctx context.Context, in In) (*api.Task, error) {
		for event, err := range act(ctx, in) {
			return event.Task, err
		}
		return nil, io.ErrUnexpectedEOF
	}
}

// overview is what the sidebar lists.
type overview struct {
	Own     api.Shelf    `json:"own"`
	Jobs    api.Shelf    `json:"jobs"`
	Waiting []waiting    `json:"waiting"`
	Host    api.HostMode `json:"host"`
}

// waiting leads to a request. It is the only way to that of an exec task.
type waiting struct {
	Conversation string          `json:"conversation"`
	Kind         api.RequestKind `json:"kind"`
	Summary      string          `json:"summary"`
}

func (c *Console) overview(ctx context.Context) (overview, error) {
	own, errOwn := c.client.Shelf(ctx, false, "")
	jobs, errJobs := c.client.Shelf(ctx, true, "")
	host, errHost := c.client.HostMode(ctx)
	requests, err := c.client.Requests(ctx)
	o := overview{Own: own, Jobs: jobs, Host: host, Waiting: []waiting{}}
	for _, r := range requests {
		o.Waiting = append(o.Waiting, waiting{r.Conversation, r.Kind, r.Summary})
	}
	return o, cmp.Or(errOwn, errJobs, errHost, err)
}
