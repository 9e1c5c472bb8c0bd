package server

import (
	"context"
	"net/http"
	"os"
	"strconv"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/app"
	"github.com/factotum/factotum/appliance/backup"
	"github.com/factotum/factotum/appliance/broker"
	"github.com/factotum/factotum/appliance/browser"
	"github.com/factotum/factotum/appliance/document"
	"github.com/factotum/factotum/appliance/finder"
	"github.com/factotum/factotum/appliance/mcp"
	"github.com/factotum/factotum/appliance/memory"
	"github.com/factotum/factotum/appliance/messenger"
	"github.com/factotum/factotum/appliance/screen"
)

// Owner is what the owner's API is made of. Whoever can reach it is the owner.
type Owner struct {
	Broker   *broker.Broker
	Memory   *memory.Index
	Finder   *finder.Finder
	Print    document.Printer
	Doctor   func(context.Context) []api.Check
	Browsers *browser.Browsers
	MCP      *mcp.Servers
	Backups  *backup.Backups
	// Messengers reach the broker directly, so the lock does not hold them.
	Messengers *messenger.Messengers
	// Screens are those that tasks have open.
	Screens *screen.Screens
	// LoginLink is nil unless the console is being served.
	LoginLink func() string
	// AppEntrance is nil unless apps are being served.
	AppEntrance func(*app.App) string
	// Retire makes the broker exit.
	Retire func()
}

// Handler returns the routes that api.Client calls.
func (o Owner) Handler() http.Handler {
	b, mux := o.Broker, http.NewServeMux()
	type request = *http.Request

	mux.Handle("POST /api/messages", follow(whileRunning, withBody(func(_ request, m api.Message) (*broker.Stream, error) { return b.Send(m) })))
	mux.Handle("POST /api/exec", follow(whileRunning, withBody(func(_ request, e api.Exec) (*broker.Stream, error) { return b.Exec(e) })))
	mux.Handle("POST /api/answers", follow(whileRunning, withBody(func(_ request, a api.Answer) (*broker.Stream, error) { return b.Answer(a) })))
	mux.Handle("GET /api/conversations/{id}/events", follow(forever, func(r request) (*broker.Stream, error) {
		return b.Follow(r.PathValue("id"), number(r, "after"))
	}))

	mux.Handle("GET /api/conversations", answer(func(r request) ([]api.Conversation, error) { return b.Conversations(number(r, "limit")) }))
	mux.Handle("GET /api/requests", answer(func(request) ([]api.Request, error) { return b.Requests(), nil }))
	mux.Handle("GET /api/tasks", answer(func(r request) ([]api.Task, error) { return b.Tasks(number(r, "limit")) }))
	mux.Handle("GET /api/tasks/{id}", answer(func(r request) (api.TaskDetail, error) { return b.Task(r.PathValue("id")) }))
	mux.Handle("POST /api/tasks/{id}/accept", answer(func(r request) (api.Task, error) { return b.Accept(r.Context(), r.PathValue("id")) }))
	mux.Handle("POST /api/tasks/{id}/stop", answer(func(r request) (api.Task, error) { return b.Stop(r.Context(), r.PathValue("id")) }))
	mux.Handle("POST /api/tasks/{id}/abort", answer(func(r request) (api.Task, error) { return b.Abort(r.Context(), r.PathValue("id")) }))
	mux.Handle("POST /api/tasks/{id}/input", answer(func(r request) (none, error) { return none{}, b.Input(r.PathValue("id"), r.Body) }))
	mux.Handle("POST /api/undo", answer(func(r request) (api.Task, error) { return b.Undo(r.FormValue("task")) }))

	mux.Handle("GET /api/grants", answer(func(request) ([]api.Grant, error) { return b.Grants(), nil }))
	mux.Handle("POST /api/grants/{id}/revoke", answer(func(r request) (api.Grant, error) { return b.Revoke(r.PathValue("id")) }))
	mux.Handle("GET /api/audit/report", answer(func(request) (api.AuditReport, error) { return b.VerifyAudit(), nil }))

	mux.Handle("GET /api/setup", answer(func(request) (api.Setup, error) { return b.Setup(), nil }))
	mux.Handle("POST /api/provider", answer(withBody(func(_ request, p api.ProviderChange) (api.Provider, error) { return b.SetProvider(p) })))
	mux.Handle("POST /api/provider/test", answer(func(r request) (api.Check, error) { return b.TestProvider(r.Context()), nil }))
	mux.Handle("GET /api/connections", answer(func(request) ([]api.Connection, error) { return b.Connections(), nil }))
	mux.Handle("POST /api/connections", answer(withBody(func(r request, c api.Connection) (api.Connection, error) { return b.Connect(r.Context(), c) })))
	mux.Handle("POST /api/connections/login", answer(withBody(func(r request, end api.LoginEnd) (api.Connection, error) { return b.EndLogin(r.Context(), end) })))
	mux.Handle("GET /api/services", answer(func(request) ([]api.Service, error) { return b.Services(), nil }))
	mux.Handle("POST /api/disconnect", answer(func(r request) ([]api.Connection, error) { return b.Disconnect(r.FormValue("name")) }))
	mux.Handle("POST /api/doctor", answer(func(r request) ([]api.Check, error) { return o.Doctor(r.Context()), nil }))
	mux.Handle("GET /api/info", answer(func(request) (api.Info, error) { return o.info(), nil }))
	mux.Handle("POST /api/retire", answer(o.retire))
	mux.Handle("POST /api/login-link", answer(o.loginLink))
	mux.Handle("POST /api/documents/read", answer(o.readDocument))
	o.convertRoutes(mux)
	o.loginRoutes(mux)
	o.appRoutes(mux)
	o.policyRoutes(mux)
	o.trustRoutes(mux)
	o.folderRoutes(mux)
	o.homeRoutes(mux)
	o.fileRoutes(mux)
	o.engineRoutes(mux)
	o.finderRoutes(mux)
	o.skillRoutes(mux)
	o.mcpRoutes(mux)
	o.hostRoutes(mux)
	o.memoryRoutes(mux)
	o.costRoutes(mux)
	o.scheduleRoutes(mux)
	o.chatRoutes(mux)
	o.reviewRoutes(mux)
	o.activityRoutes(mux)
	o.settingsRoutes(mux)
	o.screenRoutes(mux)
	o.backupRoutes(mux)
	messengerRoutes(mux, o.Messengers)
	return locking{explaining{mux}, o.Screens}
}

// number returns a query parameter, or 0.
func number(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return max(n, 0)
}

func (o Owner) info() api.Info { return api.Info{PID: os.Getpid(), Serving: o.LoginLink != nil} }

func (o Owner) retire(*http.Request) (api.Info, error) {
	if o.info().Serving {
		return api.Info{}, api.Conflict("`factotum serve` is running for this home, as process %d", os.Getpid()).
			WithHint("Stop it where it was started, or get a new link to its console with `factotum login`")
	}
	o.Retire()
	return o.info(), nil
}

func (o Owner) loginLink(*http.Request) (string, error) {
	if o.LoginLink == nil {
		return "", api.Conflict("the console is not being served").WithHint("Start it with `factotum serve`")
	}
	return o.LoginLink(), nil
}
