package api

import "time"

// Provider is a model endpoint in use.
type Provider struct {
	Role    ModelRole `json:"role"`
	Name    string    `json:"name,omitempty"` // of a preset
	BaseURL string    `json:"base_url"`
	Model   string    `json:"model"`
	HasKey  bool      `json:"has_key"`
}

// String names the model and its address.
func (p Provider) String() string { return p.Model + " at " + p.BaseURL }

// ProviderChange chooses a provider. A preset's Name fills in BaseURL. With no
// Key, one stored earlier for the same address stays in use.
type ProviderChange struct {
	Role    ModelRole `json:"role,omitempty"` // the main one by default
	Name    string    `json:"name,omitempty"`
	BaseURL string    `json:"base_url,omitempty"`
	Model   string    `json:"model,omitempty"`
	Key     string    `json:"key,omitempty"`
}

// Preset is a well-known provider.
type Preset struct {
	Name    string `json:"name"`
	Title   string `json:"title"`
	BaseURL string `json:"base_url"`
	Model   string `json:"model,omitempty"`   // a default, where there is a sensible one
	KeyURL  string `json:"key_url,omitempty"` // where to get a key; empty if none is needed
	// Background and Embedding are the models that it offers for those roles.
	Background string `json:"background,omitempty"`
	Embedding  string `json:"embedding,omitempty"`
}

// Setup is what the owner needs to see before the first task.
type Setup struct {
	Provider       *Provider  `json:"provider"`     // nil until one is set
	Others         []Provider `json:"other_models"` // those with other roles
	Presets        []Preset   `json:"presets"`
	Mode           Mode       `json:"mode"`
	Workspace      string     `json:"workspace"`
	ReferenceSites []string   `json:"reference_sites"`
	Problem        string     `json:"problem,omitempty"` // with config.json
}

// Health is the result of a check.
type Health string

// The results of a check.
const (
	Healthy  Health = "ok"
	Degraded Health = "warning"
	Broken   Health = "failed"
)

// Check is what using one part of Factotum showed.
type Check struct {
	Name   string `json:"name"`
	Health Health `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Caller is who asked for an action, known by the channel that it came through.
type Caller string

// The callers.
const (
	ByOwner    Caller = "owner"
	ByAgent    Caller = "agent"
	BySandbox  Caller = "sandbox"
	ByProxy    Caller = "proxy" // a program in a container, by a request to the web
	ByBroker   Caller = "broker"
	BySchedule Caller = "schedule" // a recurring task, a reminder or a planner
	BySubagent Caller = "subagent"
	ByApp      Caller = "app"   // an app, in what it does by itself
	ByGuest    Caller = "guest" // another agent, which uses Factotum's tools in a task of its own
)

// AuditEntry is one line of the audit log: a verdict, an outcome, or
// something that the owner did.
type AuditEntry struct {
	Seq     uint64    `json:"seq"`
	Time    time.Time `json:"time"`
	Task    string    `json:"task,omitempty"`
	Caller  Caller    `json:"caller"`
	Call    string    `json:"call,omitempty"`
	Tool    string    `json:"tool"`
	Verdict Verdict   `json:"verdict,omitempty"`
	Outcome Outcome   `json:"outcome,omitempty"`
	Summary string    `json:"summary,omitempty"`
	Reasons []string  `json:"reasons,omitempty"`
	Effect  Effect    `json:"effect,omitempty"`
	// Destination is the host or repository that the call sends data to.
	Destination string `json:"destination,omitempty"`
	// Payload is the hash of the call's arguments, or of its result.
	Payload string `json:"payload,omitempty"`
	// Content is the hash of Summary, Reasons and Destination. Hash covers it and not them.
	Content string `json:"content"`
	Hash    string `json:"hash"`
}

// AuditReport is the result of verifying the audit log.
type AuditReport struct {
	Entries uint64 `json:"entries"`
	Intact  bool   `json:"intact"`
	Problem string `json:"problem,omitempty"`
}

// Info describes the running broker.
type Info struct {
	PID     int  `json:"pid"`
	Serving bool `json:"serving"` // it is `serve`, not a background broker
}
