// Package config reads the owner's settings and knows where Factotum keeps things.
package config

import (
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/policy"
)

// Config is one valid state of config.json, under the terms of the workspace's
// own. It never changes once loaded.
type Config struct {
	Settings
	// Own are the settings of config.json alone.
	Own Settings
	// Rules are the settings that bear on verdicts, with paths made absolute.
	Rules policy.Rules
	// Barred are the paths of Rules.Blacklist, as the disk spells them.
	Barred []string
	// Unused lists the keys that the file holds for other programs.
	Unused []string
}

// Settings mirrors config.json. Under a field tagged strict, an unknown key is
// an error; elsewhere only one that resembles a known key is.
type Settings struct {
	Provider     Provider   `config:"strict"`
	Models       Models     `config:"strict"`
	Schedule     Schedule   `config:"strict"`
	Search       Search     `config:"strict"`
	FileSearch   FileSearch `config:"strict"`
	Mode         api.Mode
	EnabledTools []string // nil for all; narrowing can leave it empty, for none
	Security     Security `config:"strict"`
	Tools        Tools
	Container    Container `config:"strict"`
	Git          Git
	SubAgent     SubAgent
	Limits       Limits `config:"strict"`
	Keep         Keep   `config:"strict"`
}

// Provider names the model. Its key is in the vault.
type Provider struct {
	Name    string `json:",omitempty"`
	BaseURL string
	Model   string
}

// Security lists the places that are barred, and those that are open.
type Security struct {
	BlacklistedPaths []string // besides the built-in ones
	AllowedEndpoints []string // host:port pairs that may be private
	ReferenceSites   []string // hosts that can be read unasked
	// PackageRegistries are the hosts whose downloads are approved as one.
	PackageRegistries []string
}

// Container says what a task's container runs on.
type Container struct {
	Image string // an OCI reference, or the path of an archive; empty for the task image
}

// Git names the author of a task's commits. By default it is as in the owner's own git.
type Git struct{ Name, Email string }

// Tools holds the settings of single families of tools.
type Tools struct {
	File  FileTools
	Shell ShellTools
	Lsp   Lsp
}

// FileTools says what becomes of paths outside the workspace.
type FileTools struct{ RequireApprovalOutsideWorkspace bool }

// ShellTools holds the rules for commands.
type ShellTools struct {
	Policy struct{ Rules []CommandRule } `config:"strict"`
}

// CommandRule decides the commands that start with Prefix.
type CommandRule struct {
	Prefix        []string
	Decision      string
	Justification string
}

// Limits bound tasks, runs and results.
type Limits struct {
	TaskActions        int
	TaskTokens         int
	ContextTokens      int // of a request to the model, before the conversation is compacted
	RunSeconds         Seconds
	RunMemoryMiB       MiB
	RunOutputMiB       MiB
	CommandSeconds     Seconds
	ContainerMemoryMiB MiB
	ContainerProcesses int
	DraftMiB           MiB
	ResultCharacters   int
	PageCharacters     int
	FileReadMiB        MiB
	DocumentMiB        MiB // unpacked too
	DocumentSeconds    Seconds
	DownloadMiB        MiB
	WebSeconds         Seconds
	WebRedirects       int
	ModelSeconds       Seconds // of silence from the provider
}

// Keep bounds what Factotum stores so that changes can be taken back.
type Keep struct {
	UndoDays int
	UndoMiB  MiB
	CopyDays int // of the copies that `reset` and removing an app leave
}

// Seconds is a length of time as config.json gives it.
type Seconds float64

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// MiB is a size as config.json gives it.
type MiB int64

// Bytes converts m.
func (m MiB) Bytes() int64 { return int64(m) << 20 }

// Defaults returns the settings of an empty config.json.
func Defaults() Settings {
	s := Settings{
		Mode: api.AskMode, Search: Search{Engine: DuckDuckGo}, FileSearch: FileSearch{Folders: []string{"~", "/"}},
		Security: Security{
			ReferenceSites: []string{"en.wikipedia.org", "developer.mozilla.org", "docs.python.org", "go.dev", "arxiv.org"},
			PackageRegistries: []string{
				"pypi.org", "files.pythonhosted.org", "registry.npmjs.org", "registry.yarnpkg.com", "proxy.golang.org", "sum.golang.org",
				"index.crates.io", "static.crates.io", "rubygems.org", "index.rubygems.org", "repo.maven.apache.org",
			},
		},
		Models: defaultModels(), Schedule: defaultSchedule(), SubAgent: SubAgent{MaxDepth: 1},
		Keep: Keep{UndoDays: 90, UndoMiB: 5 << 10, CopyDays: 90},
		Limits: Limits{
			TaskActions: 150, TaskTokens: 6_000_000, ContextTokens: 100_000,
			RunSeconds: 60, RunMemoryMiB: 512, RunOutputMiB: 16, DraftMiB: 10 << 10,
			CommandSeconds: 300, ContainerMemoryMiB: 2 << 10, ContainerProcesses: 512,
			ResultCharacters: 10_000, PageCharacters: 50_000,
			FileReadMiB: 10, DocumentMiB: 200, DocumentSeconds: 120, DownloadMiB: 1 << 10,
			WebSeconds: 30, WebRedirects: 10, ModelSeconds: 300,
		},
	}
	s.Tools.File.RequireApprovalOutsideWorkspace = true
	return s
}
